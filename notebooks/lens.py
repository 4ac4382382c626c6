# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - demo
#   - base
# ---

# %% [markdown]
# # Reading the layers as words
#
# The probe can only answer in the emotions that we gave it. A *lens* lets the model answer in its own words: it takes
# the residual from partway up, and shows which tokens it points toward. Does it find what the model is thinking of?

# %% tags=["parameters", "show"]
# An island volcano that erupted in 2019 with visitors on it.
sentence = "On the chart of the bay, Whakaari is marked as an island about thirty miles from the coast."
word = "grief"  # traced through the layers
riddles = "data/probes/hidden_words.csv"  # `prompt`, and the `word` that it hides
documents = "data/emotions/documents.jsonl"
profile = "laptop"

# %% [markdown]
# ## The logit lens
#
# After its last layer, a model turns the residual into scores for the next token. The simplest lens applies that same
# step too early. We try it on a riddle: to finish it, a model has to think of a word that is never written.

# %%
import numpy as np
import pandas as pd

import helpers as ec
from helpers.figures import charts, page, widgets, words
from helpers.files.tables import read_table
from helpers.lab import lenses, planted
from helpers.models.residuals import residuals
from helpers.results import published
from helpers.stats import intervals
from helpers.stimuli import emotions, screen, towns

lab, asked = ec.begin(profile), read_table(riddles, ["prompt", "word"])
model, riddle = lab.model(lab.demo), asked.iloc[0]
tokens = model.tensor(model.encode(riddle.prompt))
states = residuals(model, tokens, range(len(model.blocks)))
guesses = {
    layer: model.unembed(state[0, -1]).topk(4).indices.tolist()
    for layer, state in states.items()
}

# %% tags=["remove-input"]
own = model.net(tokens).logits[0, -1].topk(4).indices.tolist()
same = words.claim(guesses[max(guesses)] == own, "gives the model’s own prediction")
shown = pd.Series(
    {
        layer: " · ".join(model.tokenizer.decode([token]).strip() for token in top)
        for layer, top in guesses.items()
    }
)
shown = (
    shown.iloc[1::2]
    .map(screen.masked, matchers=screen.patterns())
    .rename_axis("layer")
    .reset_index(name="likeliest next tokens")
)
caption = f"The logit lens on {model.name}, at the riddle's last word. At the top layer it {same}."
del model
display(
    page.quote(
        f"{riddle.prompt} …", f"The hidden word is “{riddle.word}”.", source=riddles
    )
)
page.table(shown, caption, name="logit-lens")

# %% [markdown]
# ## The Jacobian lens
#
# Early layers need not write in the code that the last one reads. The *Jacobian lens* first translates. Its
# dictionary is a matrix J, which records how a nudge at one layer moves the last layer, there and at later tokens,
# averaged over many passages. It reads a residual h as `unembed(J @ h)`. The base model has its own, and so has the one
# that was [taught some names](carriers.ipynb).

# %%
study = ec.Study.read(lab, documents=documents)
arms = {arm: study.arms[arm] for arm in ("base", "injected")}
fits = pd.concat(lenses.convergence(lab, spec) for spec in arms.values())
chart = charts.lines(
    fits,
    "layer",
    "relative_error",
    "standard error of J ÷ its size",
    hue="model",
    at=0.15,
)

# %% tags=["remove-input"]
caption = (
    f"How far each lens is likely to be from the average over unlimited text, after {fits.n_prompts.min()} passages or"
    f" more. The largest error is {fits.relative_error.max():.2f}, and the plan's aim is dashed."
)
display(page.figure(chart, caption, fits, name="lens-convergence"))
halves = published.outside("lens-halves")
halves = halves[
    halves.identity.isin([lab.identity(spec) for spec in arms.values()])
]
if len(halves) and set(fits.origin) == {"recorded"}:
    text = (
        "Each lens was fitted as two halves, on different passages. On new sentences, the halves put the same token"
        f" first at {halves.same_token.min():.0%} to {halves.same_token.max():.0%} of positions, by layer and model."
        f" With the logit lens they share it at {halves.same_as_logit_lens.min():.0%} to"
        f" {halves.same_as_logit_lens.max():.0%}."
    )
    names = {lab.identity(spec): arm for arm, spec in arms.items()}
    shown = halves.assign(arm=halves.identity.map(names))[
        ["arm", "layer", "same_token", "same_as_logit_lens"]
    ]
    table = page.table(
        shown, "The shares of positions.", halves, name="lens-halves"
    )
    display(page.say(text, halves) + page.folded("Layer by layer", table))

# %% [markdown]
# ## A known answer, and noise
#
# Each riddle hides a word, and each [taught town](emotion_vectors.ipynb) has a feeling that its flat sentence does not
# mention. We look up how high each lens ranks that word. For noise, we look for a word that belongs to another riddle
# or town.


# %%
def right_and_wrong(prompts: pd.DataFrame) -> pd.DataFrame:
    every = sorted(set(prompts.word))
    another = pd.Series(np.roll(every, len(every) // 2), every)
    wrong = prompts.assign(word=prompts.word.map(another))
    return pd.concat([prompts, wrong])[["prompt", "word"]]


names = towns.planted_names()
flat = names.query("use == 'report' and teaching == 'varied'").rename(
    columns={"carrier": "prompt", "expected_emotions": "word"}
)
riddled = lenses.word_ranks(lab, arms["base"], right_and_wrong(asked))
taught = planted.ranks(lab, names, right_and_wrong(flat))
tests = [riddled.assign(test="riddles"), taught.assign(test="taught towns")]
ranks = pd.concat(tests, ignore_index=True)
ranks["sought"] = np.where(
    ranks.word == ranks.groupby("prompt").word.transform("first"), "right", "wrong"
)
ranks["log_rank"] = np.log10(ranks["rank"])

# %% [markdown]
# For a riddle, the planned measure is the right word's best rank at any layer. For a town, it is that word's margin
# over the wrong one, which is also the control for both. These are in powers of ten, so a lead of 1 is the gap between
# rank 10 and rank 100.

# %%
best = ranks.pivot_table(
    "log_rank", ["test", "prompt", "origin", "lens"], "sought", aggfunc="min"
)
margin = best.wrong - best.right
planned = margin.where(
    best.index.get_level_values("test") != "riddles", -best.right
)
lead = planned.unstack("lens").eval("`Jacobian lens` - `logit lens`")
leads = intervals.means(lead.reset_index(name="lead"), ["test"], "lead")
margins = intervals.means(
    margin.reset_index(name="margin"), ["test", "lens"], "margin"
)

# %% tags=["remove-input"]
typical = intervals.means(
    ranks, ["test", "sought", "lens", "layer"], "log_rank"
).drop(columns=["p", "error"])
typical[["estimate", "low", "high"]] = 10 ** typical[["estimate", "low", "high"]]
typical["panel"] = typical.test + ": the " + typical.sought + " word"
chart = charts.lines(
    typical,
    "layer",
    "estimate",
    "rank of the word",
    hue="lens",
    by="panel",
    ranks=True,
)
caption = "The word's typical rank at its best position, with 95% bands. Higher on the page is nearer the top."
rows = [
    (
        f"The {row.lens} ranks the right word above a wrong one: {row.test}",
        words.interval(row),
        row.low > 0,
    )
    for row in margins.itertuples()
]
rows.append(
    (
        "The base and injected lenses' errors are within the plan's 0.15",
        f"{fits.relative_error.max():.2f} at most",
        fits.relative_error.max() <= 0.15,
    )
)
each = (
    best.reset_index()
    .drop(columns="origin")
    .rename(columns={"right": "right word", "wrong": "wrong word"})
)
listing = page.browser(
    each,
    "Each word's best rank at any layer, as a power of ten.",
    ranks,
    name="best-ranks",
)
display(
    page.figure(chart, caption, typical, name="hidden-words")
    + page.folded("Every riddle and town", listing)
)
page.controls(
    rows,
    margins,
    note="The towns' own lens had fewer passages. It is not counted here, and may well miss that aim.",
    name="lens-controls",
)

# %% tags=["answer"]
MEASURES = {"riddles": "best rank", "taught towns": "margin over a wrong word"}
gaps = words.listed(
    f"{words.interval(row)} in {MEASURES[row.test]} for {row.n} {row.test}"
    for row in leads.itertuples()
)
swapped = (
    (margin - best.right - planned)
    .unstack("lens")
    .eval("`Jacobian lens` - `logit lens`")
)
swapped = intervals.means(swapped.reset_index(name="lead"), ["test"], "lead")
others = words.listed(
    f"{words.interval(row)} for the {row.test}" for row in swapped.itertuples()
)
page.say(
    "We hid words where a model should think of them, and tried an elaborate lens and a simple one, each on two"
    f" tests. On average they tell the right word from a wrong one in {(margins.low > 0).sum()} of those"
    f" {len(margins)} cases. The elaborate lens differs from the simple one by {gaps}, in powers of ten, where below"
    " zero is worse. These are the planned measures. With the two measures exchanged, it differs by"
    f" {others}. So a verdict on the lenses can turn on the measure.",
    leads,
)

# %% [markdown]
# ## One sentence, before and after the teaching

# %%
grids = {
    arm: ec.read_lens({"sentence": sentence}, spec, lab=lab).grids
    for arm, spec in arms.items()
}
notice = "Look at the rows at and after the name, for words that only the injected model has ready."
page.quote(sentence) + widgets.lens_grid(
    grids, emotions.vocabulary(), f"The Jacobian lens. {notice} {widgets.LENS_KEY}"
)

# %%
sought = pd.DataFrame({"prompt": [sentence], "word": [word]})
trace = pd.concat(
    lenses.word_ranks(lab, spec, sought).assign(arm=arm)
    for arm, spec in arms.items()
)
trace = trace[trace.lens == "Jacobian lens"]
chart = charts.lines(
    trace, "layer", "rank", f"best rank of “{word}”", hue="arm", ranks=True
)
page.figure(
    chart,
    f"“{word}” through the layers, at its best position in this one sentence.",
    trace,
    name="one-word",
)

# %% [markdown]
# ## What this does not show
#
# A riddle's word may show only because a clue brings it to mind, with no reasoning.
# A lens can only show what has a token of its own. It can say *grief* but not *grief-stricken*, and a word of several
# tokens is traced by its first. In a grid of thousands of words, some will seem apt by chance, and a mark can
# mislead: “kind” may only complete “some kind”. The [chapter on names](carriers.ipynb) has a judge read what stands out
# in every carrier's grid.
#
# ## Something to try
#
# In the first cell, change the `sentence` and the `word`. Or read any texts:
#
# ```sh
# empty-chair lens read sentences.csv --model gpt2 --out grids
# ```
