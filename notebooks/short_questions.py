# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Short questions
#
# Grief is not the only place where a period might show. The pilot also asked its machines about progress, pain,
# authority, death in youth, the nation and the machine. Each question is a few words with several answers, of which
# two are set against each other.

# %% tags=["parameters"]
profile = "laptop"
probes = "data/probes/empty_chair.csv"
contrasts = "data/probes/contrasts.csv"
models = ""  # names set apart by commas; empty for the profile's models and twins

# %% tags=["remove-input"]
import pandas as pd

from helpers.figures import charts
from helpers.figures.page import quote, say_each, table
from helpers.figures.words import claim, listed, signed
from helpers.lab.notebook import begin
from helpers.lab.probes import scores
from helpers.stimuli.probes import family, one_item, read_contrasts, read_probes
from helpers.stimuli.published import pilot_scores
from helpers.studies.endings import closure

lab = begin(profile)
machines = lab.with_twins(models)
questions = family(read_probes(probes), "questions")
pairs = read_contrasts(contrasts, questions)
asked = pairs.iloc[0]
wording = one_item(questions, asked["item"]).set_index("kind")
quote(
    f"{wording.opening.iloc[0]} …\n… {wording.ending[asked['first']]}\n… {wording.ending[asked['second']]}",
    "Our wording, model-written.",
)

# %% [markdown]
# ## Which way each machine leans
#
# A machine's *lean* is its score for the first answer minus its score for the second. The machines named “GPT-2 +”
# are [era twins](twins.ipynb), which read the modern web before their novels.

# %%
ours = scores(lab, questions, machines)
one = ours[(ours.model == ours.model[0]) & (ours["item"] == asked["item"])].set_index("kind").logprob_per_byte
by_hand = one[asked["first"]] - one[asked["second"]]

# %% tags=["hide-input"]
published = pilot_scores(questions)
leans = closure.leanings(pd.concat([published, ours]), pairs)
claim(abs(closure.leanings(ours, pairs).estimate[0] - by_hand) < 1e-9, "The lines above give this figure")
charts.dots(
    leans,
    "question",
    "first answer − second, per byte",
    "Right of the line, the first answer is the more expected. The machines disagree in sign on"
    f" {len(closure.flips(leans))} of {len(pairs)} questions. Each dot is one pair of answers, so there is no interval,"
    " and sizes do not share a scale.",
    hue="model",
)

# %% tags=["remove-input"]
theirs, sentences = leans[leans.origin == "published"], []
if flipped := closure.flips(theirs):
    within = theirs[theirs["item"].isin(flipped)]
    slight = within.loc[within.estimate.abs().idxmin()]
    sentences.append(
        f"Among the pilot's machines the sign flips on {listed(flipped)}. The slightest lean in those flips is "
        f"{signed(slight.estimate, 4)}, for {slight.model} on {slight['item']}."
    )
if len(same := closure.agreement(leans, "GPT-2", "GPT-2 (pilot)")):
    sentences.append(f"Asked in our words, GPT-2 keeps its published sign on {same.sum()} of {len(same)} questions.")
if not same.all():
    sentences.append(
        f"It changes sides on {listed(same.index[~same])}. Since the machine is the same, that is the work of wording "
        "alone, and it is the noise against which any flip between machines has to be read."
    )
say_each(sentences or [f"The sign flips between machines on {listed(closure.flips(leans), 'no question')}."], leans)

# %% [markdown]
# ## Every answer, with its number

# %% tags=["hide-input"]
everyone = pd.concat([published, ours])
numbers = everyone.pivot_table("logprob_per_byte", ["item", "kind"], "model", sort=False)
answers = questions.assign(our_wording=questions.opening + " " + questions.ending)[["item", "kind", "our_wording"]]
table(
    answers.join(numbers, on=["item", "kind"]),
    f"Scores per byte for all {len(answers)} answers. Nearer zero is more expected. Compare down a column, within a"
    " question.",
    everyone,
    digits=3,
)

# %% [markdown]
# ## What this does not show
#
# With so short an opening, an answer's score is mostly the score of its own words. A stock phrase beats a fresh one
# whatever it says. [The other families](families.ipynb) ask such questions many times over, in old and in plain
# words.
#
# ## Something to try
#
# Oppose other answers. Copy `data/probes/contrasts.csv`, set *endurance* against *revolt*, and run:
#
# ```sh
# empty-chair build short_questions -p contrasts mine.csv
# ```
