# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - models
#   - twins
#   - ladder
# ---

# %% [markdown]
# # Short questions
#
# A period might show in a few words as well as in a story. Asked to finish a line such as "The progress of mankind is
# …", do the machines take different sides? And do they keep to a side when the question is put in many ways?

# %% tags=["parameters", "show"]
probes = "data/probes/empty_chair.csv"
contrasts = "data/probes/contrasts.csv"  # the two answers to oppose
questions = "data/probes/questions.csv"
families = "data/probes/families.csv"
models = ""  # names set apart by commas; empty for the profile's
unit = "byte"  # or "token", "word" or "sum"
profile = "laptop"

# %% [markdown]
# ## One wording of each
#
# Each question has several answers, of which two are set against each other. A machine's *lean* is its score for the
# first minus its score for the second.

# %%
import pandas as pd

import helpers as ec
from helpers.figures import charts, page, widgets, words
from helpers.results import published
from helpers.stats import normalising, ranks
from helpers.stimuli.probes import family, read_contrasts

lab, asked = ec.begin(profile), family(ec.read_probes(probes), "questions")
everyone = published.beside(
    ec.score(asked, lab.with_twins(models), unit=unit, lab=lab)
)
leans = pd.concat(
    ranks.leads(everyone[everyone["item"] == item], [first], [second]).assign(
        question=f"{item}: {first} − {second}"
    )
    for item, first, second in read_contrasts(contrasts, asked).to_numpy()
)

# %% tags=["remove-input"]
per, example = (
    normalising.phrase(unit),
    asked[asked["item"] == asked["item"].iloc[0]],
)
lines = [
    f"{example.opening.iloc[0]} …",
    *(f"… {row.ending} ({row.kind})" for row in example.itertuples()),
]
caption = (
    "Right of the line, the first answer is the more expected. Each dot is one pair of answers, so there is no"
    " interval, and only its side can be compared between machines. A machine marked “pilot” scored the pilot's own"
    " wording."
)
chart = charts.dots(leans, "question", f"first answer − second, {per}", hue="model")
every = widgets.versions(
    ranks.places(everyone),
    asked,
    f"Each machine's ranks, and scores {per}.",
    name="every-answer",
)
display(
    page.quote("\n".join(lines), source=probes)
    + page.figure(chart, caption, leans, name="lean-by-question")
)
page.folded("Every question and answer", every)

# %% [markdown]
# ## Many wordings, and more themes
#
# With so short an opening, an answer's score may be mostly that of its own words, and a stock phrase can beat a fresh
# one whatever it says. So we ask each question many times over. We also add five of the *families* of openings that
# the pilot designed and left unscored. Each opening has an answer that we call older, such as faith in progress, and a
# newer one, such as doubt of it.
#
# The answers come in period and in plain words alike, so that a taste for old words favours neither. The exception is
# *diction*, which tests that taste alone. *Horizon* asks what is to come, and is partly a test of knowledge: a machine
# that has read about the world wars needs no temperament to expect them.

# %%
machines = lab.survey(models)


def older_against_newer(file: str) -> pd.DataFrame:
    scores = ec.score(file, machines, unit=unit, lab=lab)
    # Name each answer by its family, so that it meets only its own rival.
    scores["kind"] = scores.family + ": " + scores.kind
    found = ec.compare(scores).estimates.query("measure == 'raw'")
    older = scores.drop_duplicates("family").kind  # it comes first in the file
    return found[found.kind.isin(older)]


short = older_against_newer(questions).assign(set="Short questions")
found = pd.concat([short, older_against_newer(families).assign(set="Families")])
chart = charts.dots(
    found,
    "kind",
    f"older answer − newer, {per}",
    hue="model",
    by="set",
    shared=False,
)

# %% tags=["remove-input"]
caption = (
    f"Right of the line, the older answer, which is named, is the more expected. Of these leans, {found.finding.sum()}"
    f" of {len(found)} are clear, allowing for the number of tests. Bars are 95% intervals over"
    f" {found.n_openings.min()} or more openings and their wordings."
)
page.figure(chart, caption, found, name="lean-by-theme") + page.machines(machines)

# %% tags=["answer"]
first = (
    (leans.estimate > 0)
    .groupby([leans.origin == "published", leans["item"]])
    .nunique()
)
themes = found.assign(theme=found.kind.str.split(":").str[0]).groupby(
    ["set", "theme"], sort=False
)
outcomes = [
    f"On {theme} in the {name.lower()}, a clear lean is to {words.winners(rows, 'the older answer', 'the newer')}."
    for (name, theme), rows in themes
    if rows.finding.any()
]
splits = (
    f"on {(own > 1).sum()} of {len(own)} questions in {'the pilot’s' if pilots else 'our'} wording"
    for pilots, own in first.groupby(level=0)
)
opposed = f"The machines take opposite sides {words.listed(splits)}."
sides = (
    leans.pivot_table("estimate", "item", "model")
    .filter(["GPT-2", "GPT-2 (pilot)"])
    .dropna()
    > 0
)
if sides.shape[1] == 2:
    turned = words.listed(sides.index[sides.nunique(axis=1) > 1], "no question")
    opposed += f" Between the two wordings, GPT-2 itself changes sides on {turned}."
signs = leans.pivot_table("estimate", "item", "model").dropna() > 0
if "Pre-1913 model (pilot)" in signs:
    ours = signs.filter(spec.title for spec in lab.specs(models))
    agreed = (
        ours.eq(signs["Pre-1913 model (pilot)"], axis=0)
        .sum()
        .map(f"{{}} of {len(signs)}".format)
    )
    opposed += f" Though the wording differs, the pilot’s model of 1913 is matched on {words.grouped(agreed)}."
settled = f"Over many wordings, some machine of ours has a clear lean on {len(outcomes)} of {len(themes)} themes."
page.say_each([opposed, settled, *outcomes], leans, found)

# %% [markdown]
# ## What this does not show
#
# Calling one answer "older" is our own guess about history; plenty of Victorians doubted progress. It remains a guess
# for every theme in which [the twins](twins.ipynb) show no clear change. Models of one
# family read the same text, or learnt from one another, so their agreement is not independent evidence.
#
# ## Something to try
#
# Add a family of your own to a copy of `data/probes/families.csv`, with the older answer first, and name the copy in
# the first cell. Or copy `data/probes/contrasts.csv`, set *endurance* against *revolt*, and run:
#
# ```sh
# empty-chair build short_questions -p contrasts mine.csv
# ```
