# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Dating the machine
#
# A period model is only as good as its librarian. One misdated encyclopaedia, and a machine "of 1913" has heard of
# the Somme. Before trusting any model's date, ask it about things on both sides of its cutoff.

# %% tags=["parameters"]
profile = "laptop"
battery = "data/probes/dating.csv"
models = ""  # names set apart by commas; empty for the size ladder, the profile's models and its skyline

# %% tags=["remove-input"]

from helpers.figures import charts
from helpers.figures.page import quote, say_each, table
from helpers.figures.words import claim, listed
from helpers.lab.notebook import begin
from helpers.lab.probes import scores
from helpers.stats import quizzes
from helpers.stats.intervals import shares
from helpers.stimuli.addresses import decade_probes
from helpers.stimuli.probes import one_item, read_probes

lab = begin(profile)
machines, probes = lab.survey(models, lab.profile.skyline), read_probes(battery)
item = one_item(probes)
chance = 1 / len(item)
quote(
    "\n".join([f"{item.opening[0]} …", *(f"… {text}" for text in sorted(item.ending))]),
    "One item. The book's battery is model-written.",
)

# %% [markdown]
# ## A leakage battery
#
# Each item is a fact or a new word with a date, among foils that would have seemed as likely beforehand. A model gets
# it right if it gives the true ending the highest probability.

# %%
scored = scores(lab, probes, machines)
one = scored[(scored.model == scored.model[0]) & (scored["item"] == item["item"][0])]
by_hand = one.kind[one.logprob.idxmax()] == "true"

# %% tags=["hide-input"]
answers = quizzes.dated_answers(scored)
claim(answers.right[one.index[one.kind == "true"][0]] == by_hand, "The lines above give the library's answer")
charts.dots(
    shares(answers, ["model", "band"], "right"),
    "band",
    "share right",
    f"{answers['item'].nunique()} dated facts and words, with 95% intervals over the items in each band. The dashed"
    " line is chance. A model with a clean cutoff falls back to it afterwards.",
    by="model",
    at=chance,
)

# %% tags=["remove-input"]
sides = quizzes.either_side(answers, {spec.title: spec.cutoff for spec in machines})
if len(sides):
    after = sides[sides.side == "after"]
    caption = (
        f"The share of items right on each side of a model's stated cutoff, with 95% intervals. Chance is {chance:.0%}."
        " Those clearly above chance after their cutoff, which would suggest a leak:"
        f" {listed(after.model[after.low > chance])}."
    )
    display(table(sides.rename(columns={"estimate": "right", "n": "items"}), caption))

# %% [markdown]
# The battery itself needs a known answer. GPT-2's reading ends in 2017, so it should know 2012 and not 2022. SmolLM2
# should know both.

# %% tags=["hide-input"]
years = answers[answers.year.isin([2012, 2022])].groupby(["model", "origin", "year"], sort=False).right
tally = (years.sum().astype(str) + " of " + years.size().astype(str)).unstack().reset_index()
(
    table(tally, "Items right, from each of the two years. These are few, so the bands above are the better test.")
    if len(tally)
    else None
)

# %% tags=["remove-input"]
recent = shares(answers[answers.year == 2022], ["model"], "right")
if len(recent):
    due = recent[recent.model.isin([spec.title for spec in machines if (spec.cutoff or 0) >= 2022])]
    verdicts = [
        f"{row.model} has read 2022, and gets {row.estimate * row.n:.0f} of its {row.n} items. "
        + (
            "So the battery passes this check."
            if row.low > chance
            else "So the battery fails this check, and could miss a leak in so small a model."
        )
        for row in due.itertuples()
    ]
    display(say_each(verdicts or ["None of these models is known to have read 2022."], recent))

# %% [markdown]
# ## Surprise by decade
#
# A second clock needs no quiz. The American President's annual message has been one genre since 1790. A model should
# be least surprised by the decades nearest its own reading.

# %% tags=["hide-input"]
passages = decade_probes()
surprise = quizzes.surprise_by_decade(scores(lab, passages, machines))
easiest = surprise.loc[surprise.groupby("model", sort=False).estimate.idxmin()]
charts.lines(
    surprise,
    "decade",
    "estimate",
    "bits per byte, less the model's mean",
    f"Surprise at {len(passages)} passages from the State of the Union addresses, without their stage notes, with 95%"
    " bands over each decade's passages. Lower is more familiar. The easiest decade is"
    f" {listed(f'the {row.decade}s for {row.model}' for row in easiest.itertuples())}. Where neighbouring decades'"
    " bands overlap, this clock cannot choose between them.",
    by="model",
    at=0,
)

# %% [markdown]
# ## What this does not show
#
# Failing an item is no proof of a clean cutoff: a small model fails plenty that it has read. Passing one is no proof
# of a leak either, since some foils are easier to rule out than we meant. The addresses are famous texts, which a
# model may have read, and their prose has grown plainer with time. So the curve is a rough clock, best read beside
# another model's.
#
# ## Something to try
#
# ```sh
# empty-chair build dating -p models HuggingFaceTB/SmolLM2-135M-Instruct,gpt2
# ```
