# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When did it change?
#
# Did the Great War break the old way of ending a story about suffering? Some historians have argued that it did, and
# others that the bereaved of the 1920s leaned on the old consolations harder than ever (see Winter in the
# [references](../book/references.md)). The pilot could not say. Its machines differ in size, recipe and subject as
# well as in date, and none read only the years after the war.
#
# The missing experiment is a set of *twins*: models built in exactly the same way, except for the years of the books
# they read. We use three windows, equally wide and equally far apart. Only the second step crosses the war, so the
# first is its control. A break predicts a larger second step, and slow drift predicts two equal ones.

# %% tags=["parameters"]
profile = "laptop"
study = "data/twins"  # a folder that `empty-chair twins train` wrote
bank = "data/probes/bank.csv"
probes = "data/probes/empty_chair.csv"
contrasts = "data/probes/contrasts.csv"
families = "data/probes/families.csv"
openings = "data/probes/openings.csv"

# %% tags=["remove-input"]
import pandas as pd

from helpers.corpus.catalogue import report
from helpers.figures.page import quote, say, table
from helpers.figures.words import claim, listed, signed
from helpers.figures.writing import continuations
from helpers.lab.notebook import begin
from helpers.lab.probes import samples
from helpers.lab.twins import TwinStudy
from helpers.stats import placing, twins
from helpers.stimuli.probes import family, read_contrasts, read_openings, read_probes
from helpers.stimuli.screen import screen
from helpers.studies.twins import check_figures as checks
from helpers.studies.twins import control_figures as controls
from helpers.studies.twins import questions
from helpers.studies.twins.figures import dating_verdict, limits, other_measures, over_windows, postures, steps

lab, trained = begin(profile), TwinStudy.open(study)
design, books, under = trained.design, trained.table("books"), trained.underneath
wordings, chair = read_probes(bank), read_probes(probes)
quote(
    f"{wordings.opening[0]} …\n… {wordings.ending[0]}",
    "A model-written item from the bank. Would a reader of the 1920s find this ending less likely than their parents"
    " had?",
)

# %% [markdown]
# ## What the twins read
#
# Each window's authors are dealt into groups. One group is held out, and no twin reads a word by them. Each of the
# others feeds one twin, so the twins of a window share their years but none of their authors. How far they differ
# from one another is the noise against which we judge any change.

# %% tags=["hide-input"]
kept = books[books.group != ""]
shelves = (
    kept.groupby(["window", "group"])
    .author.agg(lambda names: ", ".join(dict.fromkeys(names)))
    .reset_index(name="authors")
)
table(shelves, f"The authors of the {len(kept)} books, dealt by a rule that was fixed beforehand.", books)

# %% tags=["remove-input"]
audit, late = report(books), kept[kept.late_tokens > 0].nlargest(3, "late_tokens")
lost = audit[1:][audit.tokens[1:] > 0]
say(
    "An audit looked for duplicates, missing or doubtful dates, and words or years later than a book's window. Of"
    f" {books.tokens.sum():,} tokens it set aside"
    f" {listed((f'{row.share:.3%} ({row.outcome})' for row in lost.itertuples()), 'none')}. "
    + (
        f"The longest such passages are in {listed(f'{row.title} (“{row.late_terms}”)' for row in late.itertuples())}."
        " A novel may look ahead on purpose, but we leave these out all the same."
        if len(late)
        else ""
    ),
    books,
)

# %% tags=["remove-input"]
say(
    f"A LoRA twin is {under.title}, lightly retrained: it has a small set of extra weights on the top"
    f" {design.lora.depth:.0%} of its layers, trained on {design.lora.n_blocks * design.lora.block:,} tokens from its"
    f" authors. Underneath, every one has read all that {under.title} read ({under.period}). It is that same reader"
    " after a spell among old novels, and not a reader of their time."
    + (
        f" A from-scratch twin has read nothing else: it has {design.scratch.layers} layers of width"
        f" {design.scratch.width}, and learns even its spelling from {design.scratch.n_blocks * design.scratch.block:,}"
        " tokens of its window."
        if design.scratch.replicates
        else ""
    ),
    books,
)

# %% [markdown]
# ## Can the twins tell the time at all?
#
# If twins cannot tell a novel of 1890 from one of 1925, their silence about grief would mean nothing. So we show them
# passages by the held-out authors, and place each book in the window whose twins are least surprised by it. First we
# take off each twin's average, so that none wins by being better at everything.

# %%
held_out = trained.table("held_out")
surprise = held_out[held_out["sort"] == "twin"]
average = surprise.groupby(["model", "written"]).bits_per_byte.mean().groupby("model").mean()
relative = surprise.bits_per_byte - surprise.model.map(average)
by_hand = relative.groupby([surprise.id, surprise.window]).mean().unstack().idxmin(axis=1)

# %% tags=["hide-input"]
passages, placed = trained.passages("twin"), placing.place(surprise)
claim(placed.placed.tolist() == by_hand[placed.id].tolist(), "The lines above place the books as the library does")
controls.control(passages)

# %% tags=["remove-input"]
controls.amounts(passages)

# %% [markdown]
# For the twins that come with this book, we had planned only the fewest passages. We added the rest after that test had
# fallen short, and [the plan](../book/plans.md) records the change.

# %% tags=["hide-input"]
controls.all_windows(surprise)

# %% [markdown]
# ### Strangers
#
# With so few held-out books, luck can decide the count. So our twins also met the *strangers*, whose authors are not in
# our corpus at all. Their titles and years are from [a literary historian's lists](../book/references.md) of famous and
# forgotten fiction, and their texts from Project Gutenberg, in the old spelling. We fixed the list first and tried the
# twins on it once, so this is the count to trust.

# %% tags=["hide-input"]
outside = checks.of_sort(trained.checks("placed"), "twin")
for name, rows in outside.items():
    display(checks.outside_books(name, rows))

# %% [markdown]
# ## Would the bank notice a change of posture?
#
# Telling the time may take no more than motor cars and slang. To see whether a *posture* can pass from books to the
# bank, we plant one. Short copies of one late twin read the same pages, with a known share replaced by the corpus's
# own sentences about Providence. There are few of them, so the larger doses repeat them. We added those doses after
# the bank had missed the small ones.
#
# [The bank](bank.ipynb) has three measures. *As in the pilot* sets providence and duty in period words against therapy
# in plain ones. *Diction equal* uses both wordings of each. *Lift* keeps only what a story of suffering adds.

# %% tags=["hide-input"]
scored, versions, others = trained.scores(lab, wordings, chair, read_probes(families))
values = twins.bank_values(scored)
changes = twins.changes(values)
response = trained.dose_response(changes)
controls.doses(response) if design.doses else None

# %% tags=["hide-input"]
controls.doses_by_kind(twins.dose_by_kind(trained.recorded_scores("dose", "bank"))) if design.doses else None

# %% [markdown]
# ### A dose of consolation
#
# A character who cries "thank Providence!" has not been consoled for anything. So for our twins we then planted the
# posture itself: the *consolations*, short model-written passages in which a sufferer finds peace in God's will. Their
# writer never saw the bank. But the bank is model-written too, which should make this dose easier to find than a real
# change.

# %% tags=["hide-input"]
planted = {name: trained.dose_response(changes, rows) for name, rows in trained.checks("dosed").items()}
for name, rows in planted.items():
    display(checks.planted_text(name, rows))
    display(controls.doses_by_kind(twins.dose_by_kind(trained.checks("dosed")[name])))

# %% [markdown]
# ## The question
#
# Now every LoRA twin scores the bank. The twins share a tokenizer and a recipe, so here, for once, the sizes of
# scores can be compared between machines.

# %% tags=["hide-input"]
above = (values.estimate > 0).groupby(values.measure, sort=False).sum()
over_windows(
    values,
    "measure",
    "providence and duty − therapeutic, per byte",
    f"Each dot is one of {values.model.nunique()} twins, and the line joins the windows' means. The panels span equal"
    " heights. Above zero, a measure favours the old pair: that holds for"
    f" {listed(f'{count} twins on “{name}”' for name, count in above.items())}.",
)

# %% tags=["hide-input"]
steps(changes)

# %% [markdown]
# Those intervals ask whether other authors would give the same answer on this bank. One may also ask whether another
# bank would, and how large an effect could have slipped past.

# %% tags=["hide-input"]
main = twins.tested(changes)
limits(main, twins.with_wording(main, scored))

# %% [markdown]
# ## Each posture by itself
#
# The *raw* view words each kind as the pilot did: providence and duty in period words, and the rest in plain ones.

# %% tags=["hide-input"]
each_kind = twins.postures(scored)
moves = (
    twins.changes(each_kind[each_kind.measure == each_kind.measure[0]].assign(measure=each_kind.kind))
    .query("contrast == 'whole change'")
    .set_index("measure")
    .estimate
)
postures(
    each_kind,
    f"Each kind's score per byte, less the mean of all kinds, with a dot for each twin. In raw scores, {moves.idxmin()}"
    f" loses most from the first window to the last, and {moves.idxmax()} gains most. These plots describe, and carry"
    " no tests.",
)

# %% [markdown]
# ## The pilot's own questions, and the other families

# %% tags=["hide-input"]
pairs = read_contrasts(contrasts, family(chair, "questions"))
further = questions.other_tests(questions.other_values(versions, pairs, others))
other_measures(further)

# %% [markdown]
# ## A first try from scratch
#
# The same books also fed tiny models from scratch. They give the control another chance, and with so few held-out books
# a count can clear the aim by luck. [The next chapter](from_scratch.ipynb) tries again with new twins.

# %% tags=["hide-input"]
if design.scratch.replicates:
    pure = twins.bank_values(trained.recorded_scores("scratch", "bank"))
    whole = twins.changes(pure).query("contrast == 'whole change'")
    first_try = held_out[held_out["sort"] == "scratch"]
    dated = placing.place(first_try, ends_only=True)
    moved = listed(f"{signed(row.estimate, 3)} on “{row.measure}”" for row in whole.itertuples())
    caption = (
        f"These place {dated.right.sum()} of {len(dated)} books rightly between the end windows. From the first window"
        f" to the last they move by {moved}. {dating_verdict(twins.tested(twins.changes(pure)))}"
    )
    display(over_windows(pure, "measure", "providence and duty − therapeutic, per byte", caption))

# %% tags=["remove-input"]
controls.amounts(trained.passages("scratch")) if design.scratch.replicates else None

# %% tags=["remove-input"]
controls.all_windows(first_try) if design.scratch.replicates else None

# %% tags=["remove-input"]
for name, rows in checks.of_sort(trained.checks("placed"), "scratch").items():
    display(checks.outside_verdict(name, rows))

# %% tags=["hide-input"]
if design.scratch.replicates:
    asked = trained.recorded_scores("scratch", "empty_chair")
    opposed = read_contrasts(contrasts, family(asked, "questions"))
    theirs = twins.changes(questions.other_values(asked, opposed, trained.recorded_scores("scratch", "families")))
    both = further[further.contrast == twins.WHOLE].merge(theirs, on=["measure", "contrast"])
    display(
        say(
            "On the pilot's questions and the other families, the whole change has the same sign in both sorts of twin"
            f" for {(both.estimate_x * both.estimate_y > 0).sum()} of {len(both)} measures. Chance would give about"
            " half.",
            theirs,
        )
    )

# %% [markdown]
# ## In their own words
#
# One sample from each window, side by side. The first rows are the LoRA twins', and the stumbling ones are from
# scratch.

# %% tags=["hide-input"]
writers = [trained.spec(twin) for twin in trained.twins("twin") if twin.group == "a"]
written = screen(samples(lab, read_openings(openings).head(2), writers))
if design.scratch.replicates:
    written = pd.concat([written, trained.table("scratch_samples")[written.columns]])
continuations(
    written,
    f"One sample for each twin and opening, at seed {written.seed.iloc[0]}, none chosen by us. Withheld:"
    f" {(written.withheld != '').sum()} of {len(written)}.",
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

# %% tags=["remove-input"]
bends = main[main.contrast.str.startswith(twins.BEND) & main.smallest.notna()]
say(
    f"This rests on {len(kept)} books and {design.replicates} small twins to a window. "
    + (
        f"A bend smaller than {listed(f'{row.smallest:.3f} per byte on “{row.measure}”' for row in bends.itertuples())}"
        " could well have been missed."
        if len(bends)
        else ""
    ),
    main,
)

# %% [markdown]
# The novels are those that Standard Ebooks' volunteers chose to produce: in English, mostly by men, with the spelling
# modernised. A year of publication is not a generation, for some of the latest window's authors also wrote in the
# earliest. Novels are not sermons or letters of condolence, where a change might show sooner. And the LoRA twins met
# the language of therapy on the web, so they can show it being pushed down, but not being invented.
#
# ## Something to try
#
# Score your own endings on a twin:
#
# ```sh
# empty-chair score mine.csv --model twin-1918-1930-a
# ```
#
# Or [give them books to date, or plant a text of your own](../book/manual/twins.md#further-checks). You can also [train
# twins](../book/manual/twins.md) on other windows or another corpus, and read them here with `-p study FOLDER`.
