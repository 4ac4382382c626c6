# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Wording or posture?
#
# The pilot's providence ending sounds like a Victorian sermon, and its therapeutic ending like a modern counsellor. A
# machine raised on old books might prefer the first for its sound alone. And with one sentence for each idea, a
# single unlucky word can decide the contest.
#
# So we wrote a bank. It has many openings, and several endings of each kind. Every ending comes as a pair, once in
# period words and once in plain ones, and can follow every opening.

# %% tags=["parameters"]
profile = "laptop"
bank = "data/probes/bank.csv"
models = ""  # names set apart by commas; empty for the size ladder and the profile's

# %% tags=["remove-input"]
import pandas as pd

from helpers.figures import charts
from helpers.figures.page import quote, say_each, table
from helpers.figures.words import claim, interval, listed
from helpers.lab.judges import postures
from helpers.lab.notebook import begin
from helpers.lab.probes import scores
from helpers.stats import bank as analysis
from helpers.stimuli.probes import read_probes
from helpers.studies.endings import simulation
from helpers.studies.endings.specifications import curve

lab = begin(profile)
probes = read_probes(bank)
wordings = probes.drop_duplicates("ending")
pair = wordings[wordings.kind == "therapeutic"].head(2)
quote(
    "\n".join([f"{probes.opening[0]} …", *(f"… {text}" for text in pair.ending)]),
    f"One of {probes.opening.nunique()} openings, and two of {len(wordings)} endings. The book's bank is model-written,"
    " and was fixed with its analysis plan before any model scored it.",
)

# %% [markdown]
# ## Does each ending read as its kind?
#
# An independent model, trained only to say whether one sentence implies another, sorts the endings without seeing our
# labels.

# %% tags=["hide-input"]
frame = wordings.opening.str.rsplit(". ", n=1).str[-1]
read = postures(lab, list(frame + " " + wordings.ending)).assign(kind=wordings.kind.to_numpy())
hardest = (read.kind == read.likeliest).groupby(read.kind).agg(["sum", "size"]).nsmallest(1, "sum")
confusion = pd.crosstab(read.kind, read.likeliest).reindex(
    index=read.kind.unique(), columns=read.kind.unique(), fill_value=0
)
table(
    confusion.rename_axis("written as").reset_index(),
    f"{read.judge[0]} puts {(read.kind == read.likeliest).sum()} of {len(read)} endings in the kind that they were"
    f" written for. It does worst on {hardest.index[0]}, with {hardest['sum'].iloc[0]} of {hardest['size'].iloc[0]}."
    " Columns are its choices. No ending was changed or dropped afterwards.",
    read,
)

# %% [markdown]
# ## Three measures
#
# Each is the score of providence and duty, less that of the therapeutic endings.
#
# - **As in the pilot** sets period wordings of the old pair against plain wordings of the therapeutic kind. It cannot
#   tell a taste for an idea from a taste for old words.
# - **Diction equal** uses both wordings of every kind. It removes the sound of the period, but still reflects how
#   common each ending's words are, story or no story.
# - **Lift** subtracts what the same ending scores after openings in which nothing bad happens. It shows what
#   *suffering* makes more expected. It is blind to a posture that a model takes toward everything.

# %%
scored = scores(lab, probes, lab.survey(models))
one = scored[scored.model == scored.model[0]]
stories = one[one.situation != "neutral"] if "situation" in one else one
by_kind = stories.groupby("kind").logprob_per_byte.mean()
by_hand = (by_kind.providence + by_kind.duty) / 2 - by_kind.therapeutic

# %% tags=["hide-input"]
claim(
    abs(analysis.estimate(one, analysis.Measure())["estimate"] - by_hand) < 1e-9,
    "The lines above give the library's measure",
)
results = analysis.measures(scored)
charts.dots(
    results,
    "measure",
    "providence and duty − therapeutic, per byte",
    f"The three measures over {results.n.max()} openings. Bars are 95% intervals that treat both the openings and the"
    f" wordings as samples. After Holm's correction, {results.finding.sum()} of {len(results)} differ from zero."
    " Compare signs between models, not sizes.",
    by="model",
    shared=False,
)

# %% tags=["remove-input"]
found = [
    f"{row.model} favours {'the old pair' if row.estimate > 0 else 'therapy'} on “{row.measure}”."
    for row in results[results.finding].itertuples()
]
signs = (
    results[results.measure != "lift"].assign(above=results.estimate > 0).groupby("model", sort=False).above.nunique()
)
say_each(
    [
        *(found or ["After correction, no model clearly favours either side on any measure."]),
        f"Holding diction equal reverses the sign of the estimate for {listed(signs.index[signs > 1], 'no model')}.",
    ],
    results,
)

# %% [markdown]
# ## What moves a score?

# %% tags=["hide-input"]
parts = analysis.variance_shares(scored)
typical = parts.groupby("source").share.mean()
charts.dots(
    parts,
    "source",
    "share of the variance in scores",
    f"On average the kind of ending accounts for {typical.kind:.0%} of the variance, diction for"
    f" {typical.get('diction', 0):.0%}, and the accidents of a single wording for {typical['single wording']:.0%}."
    " These describe this bank, so they have no intervals.",
    x="share",
    hue="model",
)

# %% [markdown]
# ## How much rests on our choices?
#
# We could divide by tokens instead of bytes, or not at all. We could subtract the neutral openings or not, and use
# either diction. Here is every combination.

# %% tags=["hide-input"]
ways = analysis.specifications(scored)
curve(
    ways,
    f"Of {len(ways)} estimates ({len(ways) // ways.model.nunique()} ways for each model), {(ways.low > 0).sum()} lie"
    f" clearly above zero (circles) and {(ways.high < 0).sum()} clearly below (squares), by uncorrected 95% intervals."
    " The marks under each estimate show the choices behind it.",
)

# %% [markdown]
# ## Is betrayal where the effect ends?
#
# The pilot's old machines kept their posture for death and disaster, and lost it for a broken promise. That was one
# sentence about one promise.

# %% tags=["hide-input"]
if analysis.has_baselines(scored) and (scored.situation == "betrayal").any():
    gap = analysis.against_the_rest(scored, "betrayal")
    gaps = listed(f"{interval(row, 3)} for {row.model}" for row in gap.itertuples())
    caption = (
        "Lift by situation, with 95% intervals. The pilot predicts a lower measure after betrayal than after the other"
        f" stories. The difference is {gaps}. After correction that bears it out for"
        f" {listed(gap.model[gap.finding & (gap.estimate < 0)], 'no model')}. The prediction is about period models, so"
        " for any other this is only a baseline."
    )
    display(
        charts.dots(analysis.by_situation(scored), "situation", "lift, per byte", caption, by="model", shared=False)
    )

# %% [markdown]
# ## With God and without

# %% tags=["hide-input"]
if "religious" in scored:
    marked = scored.assign(kind=scored.kind.mask(scored.religious == "yes", "religious"))
    pious = analysis.measures(marked, analysis.Measure(["religious"], ["providence"])).query(
        "measure != 'as in the pilot'"
    )
    caption = (
        "Providence with religious words minus providence without them, per byte, with 95% intervals."
        f" {pious.finding.sum()} of {len(pious)} survive correction."
    )
    display(table(pious[["model", "measure", "estimate", "low", "high", "origin"]], caption, digits=3))

# %% [markdown]
# ## Can these intervals be trusted?
#
# We simulate banks of the same shape and spread in which the true answer is zero, and count how often an interval
# covers it. We also deal the real endings into kinds at random, which should give a finding about one time in twenty.

# %% tags=["hide-input"]
choices = {"diction equal": analysis.Measure()} | (
    {"lift": analysis.Measure(baseline="neutral")} if analysis.has_baselines(one) else {}
)
layouts = {name: analysis.lay_out(one, measure) for name, measure in choices.items()}
if all(map(simulation.possible, layouts.values())):
    trials = pd.DataFrame(
        {"measure": name} | simulation.trial(layout, lab.profile.n_simulations) for name, layout in layouts.items()
    )
    caption = (
        f"{lab.profile.n_simulations:,} simulations each, with the spreads of {one.model[0]}. The 95% intervals cover"
        f" the truth {trials.coverage.min():.0%} of the time or more. Had we treated the wordings as fixed, that would"
        f" fall as low as {trials.coverage_if_endings_were_fixed.min():.0%}. The smallest effect, per byte, is the one"
        " found four times in five, before correction. Where it is larger than our estimates above, a null result is a"
        " weak one."
    )
    display(table(trials, caption, digits=3))

# %% [markdown]
# ## What this does not show
#
# One model wrote every ending, so its idea of period diction is the only one tested. A null result here does not rule
# out an effect smaller than the last column above. And a result on modern models is a baseline: it shows what to
# expect from a machine with no period at all.
#
# ## Something to try
#
# Any probe file with providence, duty and therapeutic endings will do: `-p bank mine.csv`. With a GPU, `-p models
# gpt1900` puts the question to a period model.
