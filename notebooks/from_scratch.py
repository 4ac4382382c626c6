# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Twins that have read nothing else
#
# Most twins of [the last chapter](twins.ipynb) met their novels late in life, after an upbringing on the web. What
# would a reader expect who had known only those novels? Here each twin starts from random numbers, and learns all its
# English from a few authors of one window, in their modern editors' spelling. The price is that it understands very
# little.
#
# This is our third set of twins, [planned](../book/plans.md) after we had seen the first results. The last chapter's
# from-scratch twins were one to a window, so nothing showed their noise. These divide the same authors among them, and
# so each has less to read.

# %% tags=["parameters"]
profile = "laptop"
scratch_study = "data/scratch-twins"  # a folder that `empty-chair twins train` wrote
contrasts = "data/probes/contrasts.csv"

# %% tags=["remove-input"]
from helpers.errors import UserError
from helpers.figures.page import say
from helpers.figures.words import claim
from helpers.figures.writing import continuations
from helpers.lab.notebook import begin
from helpers.lab.twins import TwinStudy
from helpers.stats import placing, twins
from helpers.stimuli.probes import family, read_contrasts
from helpers.studies.twins import check_figures as checks
from helpers.studies.twins import control_figures as controls
from helpers.studies.twins import questions
from helpers.studies.twins.figures import limits, other_measures, over_windows, steps

lab, trained = begin(profile), TwinStudy.open(scratch_study)
design, course = trained.design, trained.design.scratch
if not course.replicates:
    raise UserError(f"{scratch_study} has no from-scratch twins.")
written = trained.table("scratch_samples")
continuations(
    written,
    f"One sample for a twin of each window, at seed {written.seed.iloc[0]}, none chosen by us. Withheld:"
    f" {(written.withheld != '').sum()} of {len(written)}.",
)

# %% tags=["remove-input"]
say(
    f"There are {len(trained.twins('scratch'))} twins, and no two of a window share an author. Each has {course.layers}"
    f" layers of width {course.width}, and makes {course.passes} {'pass' if course.passes == 1 else 'passes'} over"
    f" {course.n_blocks * course.block:,} tokens. They are far too small to stand for the readers of their time.",
    written,
)

# %% [markdown]
# ## Can they tell the time?
#
# As before, a book by an author whom no twin has read goes to the window whose twins it surprises least. Each twin has
# its own way of cutting words into tokens, so surprise is counted in bits for each byte of text.

# %%
passages = trained.passages("scratch")
totals = passages.groupby(["model", "id"])[["bits", "n_bytes"]].sum()
by_hand = totals.bits / totals.n_bytes

# %% tags=["hide-input"]
surprise = placing.by_book(passages)
gap = (surprise.set_index(["model", "id"]).bits_per_byte - by_hand).abs().max()
claim(gap < 1e-9, "The lines above give the library's bits per byte")
controls.control(passages)

# %% tags=["remove-input"]
controls.amounts(passages)

# %% tags=["hide-input"]
controls.all_windows(surprise)

# %% [markdown]
# Our own twins also met the last chapter's strangers. The plan judges the aim on the LoRA twins alone, because with
# several sets to choose from, one may clear it by luck.

# %% tags=["hide-input"]
outside = checks.of_sort(trained.checks("placed"), "scratch")
for name, rows in outside.items():
    display(checks.outside_books(name, rows))

# %% [markdown]
# ## The question again
#
# Many of [the bank's](bank.ipynb) words, above all those of therapy, are ones that these twins have never met. So how
# high a dot sits says little. What counts is whether the windows differ by more than twins of one window do.

# %% tags=["hide-input"]
scored = trained.recorded_scores("scratch", "bank")
values = twins.bank_values(scored)
changes = twins.changes(values)
over_windows(
    values,
    "measure",
    "providence and duty − therapeutic, per byte",
    f"Each dot is one of {values.model.nunique()} twins, and the line joins the windows' means. Higher is nearer the"
    " old posture. The panels span equal heights.",
)

# %% tags=["hide-input"]
steps(changes)

# %% tags=["hide-input"]
main = twins.tested(changes)
limits(main, twins.with_wording(main, scored))

# %% [markdown]
# ## Would the bank notice a change of posture?
#
# As before, copies of one late twin read its pages with a known share replaced by sentences about Providence. Our
# own twins also took the last chapter's model-written consolations.

# %% tags=["hide-input"]
response = None if design.lora else trained.dose_response(changes)
say("This study has no dosed from-scratch twins.") if response is None else controls.doses(response)

# %% tags=["hide-input"]
dosed = {} if design.lora else trained.checks("dosed")
planted = {name: trained.dose_response(changes, rows) for name, rows in dosed.items()}
for name, rows in planted.items():
    display(checks.planted_text(name, rows))

# %% [markdown]
# ## The pilot's own questions, and the other families

# %% tags=["hide-input"]
asked = trained.recorded_scores("scratch", "empty_chair")
pairs = read_contrasts(contrasts, family(asked, "questions"))
other_measures(
    questions.other_tests(questions.other_values(asked, pairs, trained.recorded_scores("scratch", "families")))
)

# %% [markdown]
# ## What this does not show

# %% tags=["remove-input"]
controls.doubts(passages, response)

# %% tags=["remove-input"]
for name, rows in outside.items():
    display(checks.outside_verdict(name, rows))
for name, rows in planted.items():
    display(checks.planted_verdict(name, rows))

# %% [markdown]
# These twins read the same novels as the last chapter's, and are tested on the same books. So the two sorts
# share whatever is odd in that choice, and if both find nothing, both may have missed it. A model this small mostly
# knows which words are common, so a change in its scores may be a change of vocabulary and not of belief.
#
# ## Something to try
#
# [Train twins](../book/manual/twins.md) with `--design scratch` on a corpus of your own, which needs no base model, and
# read them here with `-p scratch_study FOLDER`.
