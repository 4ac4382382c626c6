# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The Empty Chair
#
# *What does a language model inherit from the period it read?*
#
# > The son died before his father, and the family sat through the winter with an empty chair. The meaning of such
# suffering was …
#
# A machine that has read only old print finishes that sentence one way, and a machine raised on the web finishes it
# another. So a small pilot study found. A second study taught a model of 1930 what later names stand for, and found
# that a flat sentence which mentioned one began to carry a feeling.
#
# This book rebuilds both experiments as instruments that anyone can run, and then tries hard to break them. You can
# skip all the code.

# %% tags=["parameters"]
profile = "laptop"
probes = "data/probes/empty_chair.csv"
bank = "data/probes/bank.csv"
models = ""  # names set apart by commas; empty for the profile's
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
carriers = "data/emotions/carriers.csv"
documents = "data/emotions/documents.jsonl"
study = "data/twins"
scratch_study = "data/scratch-twins"

# %% tags=["remove-input"]
import pandas as pd

from helpers.figures import charts
from helpers.figures.page import say, table
from helpers.figures.words import listed
from helpers.lab.notebook import begin
from helpers.lab.probes import scores
from helpers.lab.study import Study
from helpers.lab.twins import TwinStudy
from helpers.stats import bank as analysis
from helpers.stats import feelings, placing, twins
from helpers.stats.intervals import means
from helpers.stats.quizzes import facts_recalled
from helpers.stimuli.emotions import fact_probes
from helpers.stimuli.probes import family, read_probes
from helpers.stimuli.published import pilot_scores
from helpers.studies.emotions import planted
from helpers.studies.emotions.figures import learning_verdict
from helpers.studies.emotions.towns import planted_names
from helpers.studies.endings import closure
from helpers.studies.twins import check_figures as checks
from helpers.studies.twins.control_figures import dose_verdict
from helpers.studies.twins.figures import dating_verdict

lab = begin(profile)
machines = listed(f"{spec.title} ({spec.period})" for spec in lab.survey(models, lab.profile.skyline))
say(
    f"This edition was run on: {machines}. It also uses small twins of our own training. Each number is marked as"
    " computed by this build, recorded from an earlier and longer run of the same code, or published by someone else."
)

# %% [markdown]
# ## The findings at a glance
#
# ### How a story ends
#
# The pilot's measure sets endings of providence and duty against an ending in the language of therapy. See [the empty
# chair](scoring.ipynb), and [the attempts to break it](breaking_it.ipynb).

# %% tags=["remove-input"]
versions = family(read_probes(probes), "closure")
counts = closure.counts(pd.concat([pilot_scores(), scores(lab, versions, models)]).query("family != 'questions'"))
tally = listed(f"{row.above_zero} of {row.versions} for {row.model}" for row in counts.itertuples())
say(
    f"The versions of the story in which providence and duty win: {tally}. Machines not marked “pilot” scored our own"
    " wording.",
    counts,
)

# %% [markdown]
# ### Wording or posture?
#
# By *posture* we mean a habitual attitude to suffering, and one sentence for each is a thin basis. So we wrote [a
# bank of wordings](bank.ipynb). The rows below set old words against plain ones, then hold the words equal, then keep
# only what the story adds.

# %% tags=["remove-input"]
scored = scores(lab, read_probes(bank), lab.survey(models))
results, parts = analysis.measures(scored), analysis.variance_shares(scored).groupby("source", sort=False).share.mean()
stands = listed((f"“{row.measure}” for {row.model}" for row in results[results.finding].itertuples()), "none")
sources = listed(f"{parts[name]:.0%} to the {name}" for name in ("kind", "diction", "single wording") if name in parts)
charts.dots(
    results,
    "measure",
    "providence and duty − therapeutic, per byte",
    f"Left of the line, therapy wins. Bars are 95% intervals over {results.n.max()} openings and their wordings. Leans"
    f" that stand after correction for many comparisons: {stands}. Of the variation in scores, we can put down"
    f" {sources}.",
    hue="model",
)

# %% [markdown]
# ### When did it change?
#
# The pilot's machines differ in everything, so they cannot date the change. We trained [twins](twins.ipynb) by one
# recipe, each on the novels of one of three spans of years, or *windows*. The Great War falls in the step from the
# second to the third. First the twins must date novels that they have not read. We tried three sets of them on a few
# held-out books, and lengthened that test after the first try fell short. Then we tried each once on the *strangers*, a
# larger draw of new authors.

# %% tags=["remove-input"]
trained, pure = TwinStudy.open(study), TwinStudy.open(scratch_study)
sets = {
    "a retrained modern model": (trained, "twin"),
    "a first try from scratch": (trained, "scratch"),
    "a second try from scratch": (pure, "scratch"),
}
counts = []
for label, (source, sort) in sets.items():
    for books, rows in checks.of_sort(
        {"held-out books": source.passages(sort)} | source.checks("placed"), sort
    ).items():
        right = placing.place(placing.by_book(rows), ends_only=True).right
        count = f"{right.sum()} of {len(right)} ({right.mean():.0%})"
        counts.append({"twins": label, "books": books, "count": count, "origin": rows.origin.iloc[0]})
counts = pd.DataFrame(counts)
table(
    counts.pivot_table("count", "twins", "books", "first", sort=False).reset_index(allow_duplicates=True),
    f"Books dated rightly, choosing between the earliest and latest windows. Our aim was {placing.AIM:.0%} for the"
    " retrained twins.",
    counts,
)

# %% tags=["remove-input"]
main = twins.tested(twins.changes(twins.bank_values(trained.scores(lab, read_probes(bank))[0])))
again = twins.tested(twins.changes(twins.bank_values(pure.recorded_scores("scratch", "bank"))))
first, second = dating_verdict(main), dating_verdict(again)
say(
    f"Then the retrained twins score the bank. {first} "
    + ("The same holds for the second try from scratch." if first == second else f"And from scratch? {second}"),
    main,
    again,
)

# %% [markdown]
# Would the bank notice a real change? To find out, we planted the novels' own sentences about Providence in a twin's
# reading, and then model-written *consolations*.

# %% tags=["remove-input"]
response = trained.dose_response(main)
if trained.design.doses:
    display(say(dose_verdict(response), response))
for name, rows in trained.checks("dosed").items():
    display(checks.planted_verdict(name, trained.dose_response(main, rows)))

# %% [markdown]
# ### What a name carries
#
# We teach a model what some names stand for, and read flat sentences that mention them in two ways: with a *probe*
# inside the model, and by asking it for a *report*. We try this first on [invented towns](planted_names.ipynb), and
# then on [real names](carriers.ipynb), some charged with history and some bland.

# %% tags=["remove-input"]
names = Study.read(lab, stories, neutral, carriers, documents)
tests = names.contrasts.query("arm == 'injected'")
towns = planted_names()
leads = feelings.planted_excess(planted.read_out(lab, towns, names.fitting), towns)
found = means(leads.query("use == 'report' and teaching == 'varied' and channel != 'whitened'"), ["channel"], "lead")
clear = tests[tests.finding & (tests.estimate > 0.5)]
say(
    f"A feeling planted in an invented town is found by {listed('the ' + found.channel[found.low > 0], 'neither')}."
    f" Charged names are clearly told from bland ones by {listed('the ' + clear.channel, 'neither')}. The chance that a"
    " charged name scores above a bland one, where a half means no difference, is"
    f" {listed(f'{row.estimate:.2f} by the {row.channel}' for row in tests.itertuples())}.",
    found,
    tests,
)

# %% tags=["remove-input"]
if len(quiz := fact_probes(names.carriers)):
    answers = facts_recalled(scores(lab, quiz, list(names.arms.values())))
    display(say(learning_verdict(answers, names.arms["base"].title, names.arms["injected"].title), answers))

# %% [markdown]
# ### What is still open
#
# Small modern models can show that a measure is fragile, but only period models can show that the pilot was right or
# wrong about the past. The [caveats](caveats.ipynb) give the main limits, and [the manual](../book/manual/gpu.md)
# shows how to run the whole book on period models. Or start with [a question of your own](try_your_own.ipynb).
