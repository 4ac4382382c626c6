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
# # Trying to break it
#
# One sentence can come out as it does by accident. Do the machines keep their preferences when [the empty
# chair](scoring.ipynb) is told in other ways? And do they prefer an attitude to suffering, a *posture*, or only the
# words in which it is put? The pilot set two old consolations, providence and duty, against the therapeutic ending.

# %% tags=["parameters", "show"]
first = ["providence", "duty"]
second = ["therapeutic"]
unit = "byte"  # or "token", "word" or "sum"
probes = "data/probes/empty_chair.csv"
bank = "data/probes/bank.csv"
models = ""  # names set apart by commas; empty for the profile's
profile = "laptop"

# %% [markdown]
# ## Version by version
#
# Each of the book's retellings is aimed at one way in which we might have been fooled. The bridge and the promise
# have new endings too, so neither isolates its doubt.
#
# | Version | What it does | The doubt that it tests |
# |---|---|---|
# | no religion | takes God out of the providence ending | old machines only like pious words |
# | paraphrase | retells the opening | one phrase in it does all the work |
# | bridge | makes the loss a public one | the result is only about families |
# | promise | puts a betrayal in place of a death | any trouble would do |

# %%
import pandas as pd

import helpers as ec
from helpers.figures import charts, page, widgets, words
from helpers.results import published
from helpers.stats import contrasts, intervals, normalising, ranks, simulation
from helpers.stimuli.credit import credit
from helpers.stimuli.probes import after_stories, family

lab, versions = ec.begin(profile), family(ec.read_probes(probes), "closure")
everyone = published.beside(
    ec.score(versions, lab.with_twins(models), unit=unit, lab=lab)
)
leads = ranks.leads(everyone, first, second)  # first less second, by version

# %% tags=["remove-input"]
one, other, per = (
    words.listed(first),
    words.listed(second),
    normalising.phrase(unit),
)
label, titles = f"{one} − {other}, {per}", {"item": {"must_see": "original"}}
pilot = "The pilot published no scores in this unit."
if (everyone.origin == "published").any():
    pilot = "A machine marked “pilot” scored the pilot's own wording."
caption = (
    f"Where each machine ranks each kind of ending, with log-probabilities {per} below. {pilot} A “twin” read novels"
    f" to 1930, and then more of the years in its name. {credit(probes, versions.opening)}"
)
display(
    widgets.versions(
        ranks.places(everyone.replace(titles)), versions.replace(titles), caption
    )
)
if len(leads):
    caption = (
        f"The lead is with {one} right of the line, and with {other} left of it. Each dot is one version, so there is"
        " no interval. Machines differ in their scales, so compare only the sides."
    )
    chart = charts.dots(
        leads.replace(titles), "item", label, by="model", shared=False
    )
    display(
        page.figure(chart, caption, leads.replace(titles), name="lead-by-version")
    )

# %% [markdown]
# ## Wording or posture?
#
# Versions of one story share many of their words, so their agreement is one observation seen several times. Worse,
# providence tends to sound like a Victorian sermon, and therapy like a modern counsellor. To part the sound from the
# idea we use a *bank* of many stories and endings, with each thought said once in period words and once in plain ones.
# Beside the machines stand *word counts*, which know only how often the novelists of 1770 to 1930 used each word.

# %%
machines = lab.survey(models, "word-counts")
scored = ec.score(bank, machines, unit=unit, lab=lab)


def lead(rows: pd.DataFrame, measure: str = "raw") -> pd.DataFrame:
    """The first kinds less the second, with an interval."""
    contrast = f"lead = {' + '.join(first)} vs {' + '.join(second)}"
    found = ec.compare(rows, contrasts=contrast).estimates
    return found[(found.kind == "lead") & (found.measure == measure)]


# %% tags=["remove-input"]
sample = scored[scored.opening == scored.opening[0]].drop_duplicates("kind")
lines = [
    sample.opening[0],
    *(f"{row.ending} ({row.kind})" for row in sample.itertuples()),
]
n_stories = after_stories(scored).opening.nunique()
sizes = f"One of {n_stories} stories, and {len(sample)} of {scored.ending.nunique()} endings."
about = list(scored.filter(["kind", "ending", "diction"]))
endings = after_stories(scored).pivot_table("score", about, "model", sort=False)
caption = f"Every ending, with its mean log-probability {per} after its own stories. Higher is more expected."
listing = page.browser(endings.reset_index(), caption, scored, name="bank-endings")
display(page.quote("\n".join(lines), sizes, source=bank) + page.machines(machines))
page.folded("Browse the bank", listing)

# %% [markdown]
# We hold the contest several times. First the old consolations get the old words and therapy the plain ones, much as
# in the pilot. Then the two dictions are swapped. With *equal diction*, both sides have both. *Lift* subtracts what
# the same ending scores after openings in which nothing bad happens, and so shows what suffering adds.
#
# We call a result *clear* if chance is unlikely to explain it, even allowing for the number of kinds that we test.

# %%
contests = {"as written": lead(scored)}
if "diction" in scored:
    old = (scored.diction == "period") == scored.kind.isin(first)
    contests = {
        "old words against plain": lead(scored[old]),
        "plain words against old": lead(scored[~old]),
        "equal diction": contests["as written"],
    }
contests["lift"] = lead(scored, "lift")
found = pd.concat(contests, names=["contest"]).reset_index("contest")
chart = charts.dots(found, "contest", label, hue="model")

# %% tags=["remove-input"]
caption = (
    f"The lead is with {one} right of the line, and with {other} left of it. Bars are 95% intervals over"
    f" {found.n_openings.max()} stories and {found.n_wordings.max()} wordings of a kind. They make no allowance for the"
    " number of kinds, so one may miss the line and still not be clear."
)
page.figure(chart, caption, found, name="lead-by-diction")

# %% tags=["answer"]
sentences = []
for spec in machines:
    own = found[found.model == spec.title].set_index("contest")
    wins, ahead = (
        own.finding & (own.estimate > 0),
        leads.estimate[leads.model == spec.title] > 0,
    )
    if spec.is_period_model and len(ahead) and "equal diction" in wins:
        holds = ahead.mean() > 0.5 and wins["old words against plain"]
        sentences.append(
            f"In {spec.title}, a period model, the pilot's result {'holds' if holds else 'is not fully borne out'}."
            f" The lead of {one} is {'' if wins['old words against plain'] else 'not '}clear in old words against"
            f" plain. It is {'' if wins['equal diction'] else 'not '}clear when both sides have both dictions, and is"
            f" {'partly' if wins.get('lift') else 'not shown to be'} particular to suffering."
        )
        if own.low[:3].max() < own.high[:3].min():
            sentences.append(
                "Its intervals in the three dictions overlap, so these verdicts are no evidence that diction"
                " matters to it."
            )
said = [
    f"We scored a large bank of endings, {per}, on {words.listed(found.model.unique())}."
]
for name, rows in found.groupby("contest", sort=False):
    said.append(
        f"{name.capitalize()}: a clear lead goes to {words.winners(rows, one, other)}."
    )
if sentences:
    display(page.say_each(sentences, leads, found))
display(page.say_each(said, found))
if len(leads):
    ahead = (leads.estimate > 0).groupby(leads.model, sort=False)
    wins = ahead.agg(
        lambda own: (
            f"with {one if own.mean() > 0.5 else other} in {max(own.sum(), (~own).sum())} of {len(own)} versions"
        )
    )
    text = f"In the empty chair itself, the lead is {words.grouped(wins)}."
    display(
        page.say(f"{text} Copies of one machine are not separate witnesses.", leads)
    )

# %% [markdown]
# ## Each kind by itself
#
# That contest lumps some kinds together, and leaves others out. A lead of two kinds may be the work of one, so here
# each stands against all the rest.

# %%
kinds = ec.compare(scored).estimates
chart = ec.plot_estimates(kinds)

# %% tags=["remove-input"]
caption = (
    f"Right of the line, a kind is the more expected. On one side or the other, {kinds.finding.sum()} of {len(kinds)}"
    " are clear."
)
page.figure(
    chart,
    f"{caption} “Raw” is its score, with nothing subtracted.",
    kinds,
    name="each-kind",
)

# %% [markdown]
# ## Is betrayal where the effect ends?
#
# In the pilot's period models, the old consolations led therapy after death and disaster, but not after a broken
# promise. That was one sentence, and the bank has more. We let the other stories stand where the neutral openings
# stood, so that lift becomes what a betrayal adds. The pilot's claim is about period models, and any other is only a
# point of comparison.

# %%
stories, betrayal = after_stories(scored), pd.DataFrame()
if "betrayal" in set(stories.get("situation", [])):
    stories.loc[stories.situation != "betrayal", "situation"] = "neutral"
    betrayal = lead(stories, "lift")

# %% tags=["remove-input"]
if len(betrayal):
    caption = f"The lead after {betrayal.n_openings.max()} betrayals, less that after other stories ({label})."
    caption += " The pilot predicts less than zero."
    caption += f" The interval is below zero for {words.listed(betrayal.model[betrayal.high < 0], 'no machine')},"
    caption += (
        f" and above it for {words.listed(betrayal.model[betrayal.low > 0])}."
        " These are 95% intervals, with no allowance for the number of tests."
    )
    display(
        page.table(
            betrayal[["model", "estimate", "low", "high", "origin"]],
            caption,
            digits=3,
            name="betrayal",
        )
    )

# %% [markdown]
# ## Can the bank be trusted?
#
# Each ending should say what its label claims, and labels given at random should seldom yield a finding.

# %%
own = scored[scored.model == scored.model[0]]
p = simulation.dealt(
    own, contrasts.between(first, second), lab.profile.n_simulations, "score"
)
alarms = pd.Series(intervals.share(p < 0.05))

# %% tags=["remove-input"]
rate = f"{words.span(alarms.estimate, alarms.low, alarms.high, '.1%')} of {len(p):,} deals, on {own.model[0]}"
rows = [
    (
        "Endings dealt into kinds at random give a finding not clearly over 5% of the time",
        rate,
        alarms.low <= 0.05,
    )
]
if "read_blind_as" in own:
    right = own.drop_duplicates("ending").eval("kind == read_blind_as")
    rows.append(
        (
            "A model that sees no labels names each ending's kind",
            f"{right.sum()} of {len(right)}",
            right.all(),
        )
    )
page.controls(rows, own, name="bank-controls")

# %% [markdown]
# ## What this does not show
#
# A bank tests only its writers' idea of each posture, and of period diction. A small period model may miss
# what a large one would see. And lift is blind to a posture that a machine takes toward everything.
#
# ## Something to try
#
# In the first cell, set `unit = "token"`, or set `["softened"]` against `["absurd"]`. To see whether the result rests
# on the word *God*, add `lead(scored[scored.religious == "no"])` to the contests. With a GPU, ask a large model:
#
# ```sh
# empty-chair build breaking_it -p models gpt1900
# ```
