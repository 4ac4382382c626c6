# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Reading the layers as words
#
# The probe can only answer in the emotions that we gave it. A *lens* lets the model answer in its own words: it takes
# the residual from partway up, and shows which tokens it points toward.

# %% tags=["parameters"]
profile = "laptop"
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
carriers = "data/emotions/carriers.csv"
documents = "data/emotions/documents.jsonl"
sentence = (
    "Built at Nagasaki and delivered in 2004, the Diamond Princess is a passenger vessel of some 116,000 gross tons."
)
word = "afraid"  # traced through the layers

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
import torch

from helpers.figures import charts
from helpers.figures.page import quote, say, table
from helpers.figures.words import by_side, claim, interval
from helpers.files.tables import read_table
from helpers.lab import lenses
from helpers.lab.notebook import begin
from helpers.lab.study import Study
from helpers.models.residuals import residuals
from helpers.stats.intervals import mean, means
from helpers.studies.emotions.figures import lens_grid

lab = begin(profile)
study = Study.read(lab, stories, neutral, carriers, documents)
arms = {arm: study.arms[arm] for arm in ("base", "injected")}
riddles = read_table("data/probes/hidden_words.csv", ["prompt", "word"])
quote(
    f"{riddles.prompt.iloc[0]} …",
    f"To finish this, a model has to think of “{riddles.word.iloc[0]}”, which is never written.",
)

# %% [markdown]
# ## The logit lens
#
# After its last layer, a model turns the residual into scores for the next token. The simplest lens applies that same
# step too early.

# %%
model = lab.model(lab.demo)
tokens, last = model.tensor(model.encode(riddles.prompt.iloc[0])), len(model.blocks) - 1
states = residuals(model, tokens, range(last + 1))
guesses = {layer: model.unembed(state[0, -1]).topk(4).indices for layer, state in states.items()}

# %% tags=["remove-input"]
same = torch.equal(guesses[last], model.net(tokens).logits[0, -1].topk(4).indices)
shown = [
    (layer, " · ".join(model.tokenizer.decode([token]).strip() for token in top.tolist()))
    for layer, top in guesses.items()
]
appears = any(riddles.word.iloc[0] in words.split(" · ") for _, words in shown[1::2])
del model
table(
    pd.DataFrame(shown[1::2], columns=["layer", "likeliest next tokens"]),
    f"The logit lens on {lab.demo.title}, at the prompt's last word. At the top layer it"
    f" {claim(same, 'gives the model’s own prediction')}. The hidden word is {'among' if appears else 'not among'}"
    " these guesses.",
)

# %% [markdown]
# ## The Jacobian lens
#
# Early layers need not write in the code that the last one reads. The *Jacobian lens* first translates. Its
# dictionary is a matrix J, which records how a nudge at one layer moves the last layer, there and at later tokens,
# averaged over many passages. It reads a residual h as `unembed(J @ h)`.
#
# The passages are all from before 1930, so a lens cannot have learnt anything about our names. Each arm has its own.

# %% tags=["hide-input"]
fit = pd.concat(lenses.convergence(lab, spec) for spec in arms.values())
charts.lines(
    fit,
    "layer",
    "relative_error",
    "standard error of J ÷ its size",
    "How far each lens is from the average over unlimited text. Fitting stops when every layer is under"
    f" {lab.profile.lens.tolerance} (dashed) or the passages run out; here it took {fit.n_prompts.min()} to"
    f" {fit.n_prompts.max()}.",
    hue="model",
    at=lab.profile.lens.tolerance,
)

# %% [markdown]
# ## A known answer, and noise
#
# Each of our riddles hides a word. We look up how high each lens ranks it, at the position where it does best. For
# noise, we look for each riddle's word in a different riddle.

# %% tags=["hide-input"]
swapped = riddles.assign(word=np.roll(riddles.word, len(riddles) // 2))
sets = {"its own hidden word": riddles, "another riddle's word": swapped}
ranks = pd.concat(lenses.word_ranks(lab, arms["base"], prompts).assign(sought=name) for name, prompts in sets.items())
ranks["log_rank"] = np.log10(ranks["rank"])
typical = means(ranks, ["sought", "lens", "layer"], "log_rank").drop(columns=["p", "error"])
typical[["estimate", "low", "high"]] = 10 ** typical[["estimate", "low", "high"]]
charts.lines(
    typical,
    "layer",
    "estimate",
    "rank of the word",
    f"Geometric mean rank over {len(riddles)} riddles, with 95% bands, in the base model. Higher on the page is nearer"
    " the top.",
    hue="lens",
    by="sought",
    ranks=True,
)

# %% tags=["remove-input"]
best = ranks[ranks.sought == "its own hidden word"].pivot_table("log_rank", "prompt", "lens", aggfunc="min")
gain, found = pd.Series(mean(best["logit lens"] - best["Jacobian lens"])), (best <= np.log10(20)).sum()
say(
    f"The hidden word reaches the top 20 somewhere in {found['Jacobian lens']} of {len(best)} riddles under the"
    f" Jacobian lens, and in {found['logit lens']} under the logit lens. By its best rank, the Jacobian lens does"
    f" {by_side(gain, 'better', 'worse', 'neither clearly better nor worse')} here: its lead in powers of ten is"
    f" {interval(gain)}.",
    ranks,
)

# %% [markdown]
# ## One sentence, before and after the teaching
#
# The book's own example names a cruise ship that was quarantined with Covid aboard in 2020.

# %% tags=["hide-input"]
text = pd.DataFrame({"entity_id": ["sentence"], "carrier": [sentence]})
grids, traced = {}, []
for arm, spec in arms.items():
    grids[arm] = lenses.grids(lab, spec, text)
    traced.append(lenses.word_ranks(lab, spec, pd.DataFrame({"prompt": [sentence], "word": [word]})).assign(arm=arm))
quote(sentence) + lens_grid(
    grids,
    study.judges.vocabulary,
    "The Jacobian lens, with the sentence running down and the layers across. Where a cell's top 20 tokens include an "
    "emotion word, it is shown and marked; otherwise the cell shows its top token. ▒▒ stands for a screened word.",
)

# %% tags=["hide-input"]
trace = pd.concat(traced).query("lens == 'Jacobian lens'")
peak = trace.groupby("arm")["rank"].min()
charts.lines(
    trace,
    "layer",
    "rank",
    f"best rank of “{word}”",
    f"“{word}” through the layers, at its best position in this one sentence. It reaches rank {peak.base:,} in the base"
    f" model and {peak.injected:,} in the injected one.",
    hue="arm",
    ranks=True,
)

# %% [markdown]
# ## What this does not show
#
# A lens can only show what has a token of its own. It can say *grief* but not *grief-stricken*, and a word of several
# tokens is traced by its first. In a grid of thousands of words, some will seem apt by chance, and a mark can
# mislead: *kind* may only complete “some kind”. The [next chapter](judges.ipynb) reads every carrier's grid by a
# fixed rule.
#
# ## Something to try
#
# ```sh
# empty-chair build lens -p sentence "Lahaina is a harbour town on the west coast of Maui." -p word sad
# ```
