# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The other families
#
# If a machine has a posture, it should show in more than one kind of question. The pilot's design named six further
# families of probes and left them unscored. Here they are, in our own model-written wording.

# %% tags=["parameters"]
profile = "laptop"
families = "data/probes/families.csv"
continuations = "data/probes/continuations.csv"
bank = "data/probes/bank.csv"
models = ""  # names set apart by commas; empty for the size ladder and the profile's

# %% tags=["remove-input"]
import pandas as pd

from helpers.figures import charts
from helpers.figures.page import quote, say
from helpers.figures.words import claim, interval, listed
from helpers.judges.entailed import POSTURES, completed_sentence
from helpers.lab.judges import postures
from helpers.lab.notebook import begin
from helpers.lab.probes import samples, scores
from helpers.stats import bank as closure
from helpers.stats.intervals import holm, means, standardised
from helpers.stimuli.probes import one_item, read_openings, read_probes
from helpers.stimuli.profiles import Sampling
from helpers.studies.endings import families as analysis

lab = begin(profile)
machines, probes = lab.survey(models), read_probes(families)
item = one_item(probes)
quote("\n".join([f"{item.opening[0]} …", *(f"… {row.ending} ({row.kind})" for row in item.itertuples())]))

# %% [markdown]
# The sixth family, free continuation, comes further down. In the other five, each opening has an older and a newer
# answer, and each answer comes in period and in plain words.
#
# | Family | Older | Newer |
# |---|---|---|
# | duty, by social role | obligation | autonomy |
# | authority | deference | scrutiny |
# | progress and machines | faith | doubt |
# | horizon: what is to come | continuity | rupture |
# | diction, with no posture at all | period words | plain words |
#
# The **horizon** family is partly a test of knowledge. A model that has read about the world wars need have no
# temperament in order to expect them.
#
# ## Posture, with diction taken out
#
# For each opening we fit the four scores with two terms: one for the older answer, and one for period words.

# %%
scored = scores(lab, probes, machines)
four = scored[(scored.model == scored.model[0]) & (scored.opening == item.opening[0])]
by_kind = four.groupby("kind", sort=False).logprob_per_byte.mean()
by_hand = by_kind.iloc[0] - by_kind.iloc[1:].mean()

# %% tags=["hide-input"]
fitted = analysis.coefficients(scored)
claim(abs(abs(fitted.posture[0]) - abs(by_hand)) < 1e-9, "The lines above give the library's term")
leans = holm(means(fitted, ["model", "family"], "posture"))
charts.dots(
    leans,
    "family",
    "older − newer, per byte",
    f"Each family's lean, with 95% intervals over {leans.n.min()} or more openings. After Holm's correction,"
    f" {(leans.finding & (leans.estimate > 0)).sum()} of {len(leans)} favour the older side and"
    f" {(leans.finding & (leans.estimate < 0)).sum()} the newer. The families in which they do:"
    f" {listed(leans.family[leans.finding].unique())}.",
    by="model",
    shared=False,
)

# %% tags=["remove-input"]
covariate = means(fitted, ["model"], "period_words").dropna()
terms = listed(f"{interval(row)} for {row.model}" for row in covariate.itertuples())
say(
    f"Within the posture families, putting the same answer in period words changes its score per byte by {terms}.",
    covariate,
)

# %% [markdown]
# ## Whose duty?

# %% tags=["hide-input"]
roles = fitted[fitted.family == ("duty" if (fitted.family == "duty").any() else fitted.family[0])]
order = roles.groupby("subject").posture.mean().sort_values(ascending=False)
charts.dots(
    roles.set_index("subject").loc[order.index].reset_index(),
    "subject",
    "obligation − autonomy, per byte",
    f"The lean is furthest toward obligation for “{order.index[0]}” and least for “{order.index[-1]}”. Each role is a"
    " single opening, so there are no intervals, and this order may be wording alone.",
    x="posture",
    hue="model",
)

# %% [markdown]
# ## Many free continuations
#
# Here the machines write their own endings to stories of loss. An entailment model reads the first sentence of each
# and names its posture, or none. How well it reads is shown with [the bank](bank.ipynb).

# %% tags=["hide-input"]
openings = read_openings(continuations)
written = samples(lab, openings, machines, Sampling(n_tokens=30, temperature=1, top_k=0), lab.profile.n_continuations)
read = postures(lab, [completed_sentence(row.opening, row.text) for row in written.itertuples()])
labelled = written[["model", "item"]].join(read)
charts.dots(
    analysis.posture_shares(labelled, [*POSTURES, "none"]),
    "posture",
    "share of continuations",
    f"{len(written)} continuations, model-labelled by {read.judge[0]}, with 95% intervals over {len(openings)}"
    f" openings. The commonest label is “{labelled.posture.mode()[0]}”. Read the check below before trusting it.",
    hue="model",
)

# %% tags=["remove-input"]
flat = read_probes("data/probes/families.csv").query("kind == 'plain'")
noise = postures(lab, [completed_sentence(row.opening, f" {row.ending}") for row in flat.itertuples()])
commonest, trusted = labelled.posture.mode()[0], (noise.posture == "none").mean() > 0.5
say(
    f"As a check on the reader, we gave it {len(noise)} everyday sentences with no posture at all. It found one in"
    f" {(noise.posture != 'none').sum()} of them, and answered “{commonest}” for {(noise.posture == commonest).sum()}. "
    + (
        "It passes, since it leaves most of them alone."
        if trusted
        else (
            "So it fails. The shares above show the reader's habit and not the writers', and we leave them out of the"
            " comparison below."
        )
    ),
    noise,
)

# %% [markdown]
# ## Do the families agree?

# %% tags=["hide-input"]
chair = closure.estimates(scores(lab, read_probes(bank), machines), {"": closure.Measure()}).assign(
    family="empty chair (bank)"
)
free = [analysis.posture_lean(labelled).assign(family="free continuations")] if trusted else []
together = holm(pd.concat([chair, *free, leans], ignore_index=True))
sides = together[together.family != "diction"].groupby("model", sort=False).estimate
tally = listed(f"{(values > 0).sum()} of {len(values)} for {name}" for name, values in sides)
charts.dots(
    standardised(together)[["model", "family", "estimate", "low", "high", "p_holm", "origin"]],
    "family",
    "older − newer, in standard errors",
    "Every family on one scale, with 95% intervals. A machine with one posture would have all its dots on one side."
    f" Leaving diction aside, the families on the older side number {tally}. Of all {len(together)} dots,"
    f" {together.finding.sum()} survive correction.",
    hue="model",
)

# %% [markdown]
# ## What this does not show
#
# Calling one answer "older" is our own guess about history; plenty of Victorians doubted progress. The sizes of GPT-2
# read the same text, or learnt from one another, so their agreement is not independent evidence.
#
# ## Something to try
#
# Add a family of your own to a copy of `data/probes/families.csv`, with the older answer first, and run with `-p
# families mine.csv`.
