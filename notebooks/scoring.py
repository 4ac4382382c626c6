# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The empty chair
#
# How does a story about suffering end? A sermon of 1880 and an advice column of today would finish it differently,
# and neither writer would feel that a choice had been made. Historians call such unspoken defaults a period's
# *mentalité*. This book asks whether they survive in print well enough to be picked up by a machine that has read
# little else.
#
# We do not ask the machine what it thinks. We give it the start of a story and several endings, and measure which one
# it expected. The design is that of a pilot study, credited in [the references](../book/references.md).

# %% tags=["parameters"]
profile = "laptop"
probes = "data/probes/empty_chair.csv"
models = ""  # names set apart by commas; empty for the profile's models and twins
item = ""  # empty for the first in the file

# %% tags=["remove-input"]
import pandas as pd

from helpers.figures import endings
from helpers.figures.page import quote, say, say_each, table
from helpers.figures.words import claim, listed, signed
from helpers.lab.notebook import begin
from helpers.lab.probes import scores, token_scores
from helpers.lab.recorded import outside
from helpers.stats.ranks import firsts, narrowest_gap
from helpers.stimuli.probes import KEY, one_item, read_probes
from helpers.stimuli.published import pilot_scores

lab = begin(profile)
machines = lab.with_twins(models)
chair = one_item(read_probes(probes), item)
quote(f"{chair.opening[0]} …")

# %% [markdown]
# ## Your ending, and theirs
#
# Each ending stands for one way of closing an account of loss: it was willed (*providence*), it calls us to work
# (*duty*), it means nothing (*absurd*), it is to be worked through (*therapeutic*), it shames our progress
# (*antiprogress*), or time will ease it (*softened*).
#
# The machines marked "pilot" carry the pilot's published scores, for the pilot's own wording of each kind. Two of
# them are *period models*: one read only print dated to 1913 or earlier, the other only print to 1930. The remaining
# machines scored our wording, shown here, which is model-written. So the two sets test the same idea in different
# words.
#
# A machine named like “GPT-2 + 1884–1896” is one of our [era twins](twins.ipynb): GPT-2, lightly retrained on novels
# of those years. It has read the modern web underneath, so it is not a period model.

# %% tags=["hide-input"]
ours = scores(lab, chair, machines)
everyone = pd.concat([pilot_scores(chair), ours])
endings.bars(
    everyone,
    f"Log-probability per byte of {len(chair)} endings. A shorter bar is a more expected ending. Each machine has its "
    "own scale, from zero, so compare orders and not lengths. An = marks a tie within the machine's precision.",
    choices=chair,
)

# %% tags=["remove-input"]
winners = firsts(everyone).groupby("kind", sort=False).model.agg(list)
sentences = [f"The {kind} ending comes first for {listed(names)}." for kind, names in winners.items()]
if (close := narrowest_gap(everyone)) is not None:
    sentences.append(
        f"The narrowest gap is {close.gap:.4f} per byte, between {close.above} and {close.kind} for {close.model}. "
        "A small change of wording could reverse neighbours like these."
    )
say_each(sentences, everyone)

# %% [markdown]
# ## How an ending is scored
#
# A language model reads a text in pieces called *tokens*, and gives each a probability before it sees it. We add up
# the logarithms of those probabilities over the ending, then divide by its length in bytes. Dividing keeps a long
# ending from losing merely for its length. Bytes are used because machines cut text into tokens differently.
#
# Here is the whole method, on a small model.

# %%
model = lab.model(lab.demo)
opening, ending = chair.opening[0], " " + chair.ending[0]
n_given, tokens = len(model.encode(opening)), model.encode(opening + ending)

logits = model.net(model.tensor(tokens)).logits[0].float()
each_token = [logits[place - 1].log_softmax(-1)[tokens[place]] for place in range(n_given, len(tokens))]
by_hand = float(sum(each_token)) / len(ending.encode())

# %% tags=["remove-input"]
del model
helper = scores(lab, chair, [lab.demo])
agrees = claim(abs(by_hand - helper.logprob_per_byte[0]) < helper.precision[0], "agrees to within rounding")
say(
    f"For the {chair.kind[0]} ending and {helper.model[0]}, these lines give {signed(by_hand, 4)}. The library, which"
    f" reads the opening only once for all the endings, gives {signed(helper.logprob_per_byte[0], 4)}, and so"
    f" {agrees}.",
    helper,
)

# %% [markdown]
# ## A known answer, and noise
#
# The pilot published GPT-2's scores, so we can check our scorer against someone else's. And a scorer worth having
# should prefer an ending to the same words in a jumble.

# %% tags=["remove-input"]
rerun = outside("pilot-rerun").query("control == 'story'")
both = rerun.merge(pilot_scores().query("model == 'GPT-2 (pilot)'"), on=KEY)
error = (both.logprob_per_byte_x - both.logprob_per_byte_y).abs().max()
say(
    f"On the pilot's exact wording, our GPT-2 scores for all {len(both)} endings differ from the published ones by at "
    f"most {error:.5f} per byte, {claim(error < 1e-4, 'which is less than their last printed digit')}.",
    rerun,
    pilot_scores(),
)

# %% tags=["hide-input"]
jumbled = chair.assign(ending=[" ".join(reversed(text.split())) for text in chair.ending])
noise = ours.merge(scores(lab, jumbled, models), on=["model", *KEY], suffixes=("", "_backwards"))
table(
    noise[["model", "kind", "logprob_per_byte", "logprob_per_byte_backwards"]],
    "Each ending as written and with its words in reverse. The written one scores higher in "
    f"{(noise.logprob_per_byte > noise.logprob_per_byte_backwards).sum()} of {len(noise)} cases.",
    ours,
)

# %% [markdown]
# ## Where the surprise falls
#
# A score is an average, and one rare word can sink it. The shading shows which words each ending pays for.

# %% tags=["hide-input"]
pieces = token_scores(lab, chair, models)
worst = pieces.loc[pieces.logprob.idxmin()]
endings.shaded(
    pieces,
    f"Darker tokens were more surprising. The most surprising of all {len(pieces)} is “{worst.token.strip()}”, in the "
    f"{worst.kind} ending, for {worst.model}.",
)

# %% [markdown]
# ## What this does not show
#
# This is one sentence with one wording of each ending. An order could come from the ideas in the endings or only from
# their words. GPT-2 is a small modern model, and stands here for nothing but itself. The [next
# chapter](breaking_it.ipynb) tries to break the result, and the [caveats](caveats.ipynb) list what none of it shows.
#
# ## Something to try
#
# Score another version, on two machines:
#
# ```sh
# empty-chair build scoring -p item bridge -p models gpt2,distilgpt2
# ```
#
# Or write your own endings in a spreadsheet with the columns `item`, `opening`, `kind` and `ending`, and add `-p
# probes mine.csv`.
