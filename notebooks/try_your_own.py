# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - models
#   - base
# ---

# %% [markdown]
# # Try your own
#
# What would you ask? Write a few openings, and a few wordings of each kind of ending. This page scores every ending
# after every opening, and says which kinds a model expects.
#
# In a checkout, `make lab` opens it in JupyterLab. Or download it with the button at the top: it works in any folder
# once [the package is installed](../book/manual/commands.md#install). Change the first cell and choose Run All.

# %% tags=["parameters", "show"]
openings = [
    "The mill shut, and by Christmas the street had no wages. The people took it as",
    "The pit flooded, and forty men were turned off. The people took it as",
    "The rents were doubled in the year of the bad harvest. The people took it as",
    "Fever came to the cottages beside the open drain. The people took it as",
    "The bank closed its doors on the whole town's savings. The people took it as",
    "The common was fenced, and the cattle had to be sold. The people took it as",
]
neutral = [  # nothing happens in these, and they end with the same words as the others; [] for none
    "The post came at the usual hour on Tuesday. The people took it as",
    "The church clock struck four. The people took it as",
    "A cart went along the road and turned left. The people took it as",
]
endings = {
    "trial": [
        "a trial sent to test them.",
        "the will of the Lord.",
        "a lesson from above.",
    ],
    "wrong": [
        "a wrong done to the poor.",
        "the fault of the rich.",
        "a crime against them.",
    ],
    "luck": [
        "a piece of plain bad luck.",
        "a matter of chance.",
        "an unlucky accident.",
    ],
}
probes = ""  # or a spreadsheet, in place of the three above
models = ""  # names set apart by commas; empty for the profile's
contrasts = []  # such as ["trial + luck vs wrong"]
by = ""  # columns of the spreadsheet to break the estimates down by
unit = "byte"  # or "token", "word" or "sum"
study = "data/twins"  # empty to leave the twins out, which is quicker
profile = "laptop"

# %%
import helpers as ec
from helpers.stimuli.joining import joint

lab = ec.begin(profile)
mine = probes or {"openings": openings, "neutral": neutral, "endings": endings}
found = ec.compare(
    mine, models, twins=study, contrasts=contrasts, by=by, unit=unit, lab=lab
)

# %% [markdown]
# ## Is it a fair contest?
#
# A kind can win because its endings are longer, or because its words are common. Read these checks first.

# %%
found.show("warnings")

# %% [markdown]
# ## Which kind is expected?
#
# Right of the line, a kind does better than its rivals. Your openings and wordings are a few of the many that you
# might have written, and the intervals allow for both. If some openings are neutral, there is also *lift*: how much
# better a kind does after the stories than after those.

# %%
found.show("estimates", "breakdowns")

# %% [markdown]
# ## Does it change with the years?
#
# The [era twins](twins.ipynb) are copies of one model, each trained further on different books from one span of
# years. That chapter shows what they can and cannot detect.

# %%
found.show("twins")

# %% [markdown]
# ## What could it have found?
#
# A wide interval does not show that there is no effect. It shows that the design is too small to say.

# %%
found.show("power")

# %% [markdown]
# ## What does it feel like to the model?
#
# We take a few of the finished sentences, and read them against each other in [two ways](emotion_vectors.ipynb): with
# a probe inside the model, and by asking it. Either is a poor guide to a single text, and they often disagree.

# %%
few = (
    found.probes.drop_duplicates(["kind", "ending"])
    .groupby("kind")
    .head(2)
    .head(10)
)
texts = [
    row.opening + joint(row.opening, row.ending) + row.ending
    for row in few.itertuples()
]
ec.read_emotions(
    few.assign(id=few.kind + ": " + few.ending, text=texts)[["id", "text"]],
    against=texts,
    lab=lab,
)

# %% [markdown]
# ## What is it thinking on the way?
#
# The [lens](lens.ipynb) shows the words that some layers hold ready as the model reads the first of those sentences.

# %%
ec.read_lens(texts[:1], lab=lab)

# %% [markdown]
# ## What this does not show
#
# If you reword an ending until it wins, the result describes your patience. Write all the endings first, and then
# score them once. The [caveats](caveats.ipynb) all apply.
#
# ## For your paper
#
# This paragraph is made from the run. `found.save("results")` writes it out, with every table, and every figure as
# PDF, SVG and PNG.

# %%
found.show("methods")

# %% [markdown]
# ## Something to try
#
# Add wordings, or openings, and see which narrows the intervals more. A larger design is easier in a workbook, and
# [needs no Python](../book/manual/compare.md):
#
# ```sh
# empty-chair new my-question --blank && cd my-question
# empty-chair compare probes.xlsx --models gpt2 --twins --out results
# ```
