# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models: []
# ---

# %% [markdown]
# # When did it change?
#
# Did the Great War break the old way of ending a story about suffering? Some historians have argued that it did, and
# others that the bereaved of the 1920s leaned on the old consolations harder than ever (see Winter in the
# [references](../book/references.md)). We ask *twins*: copies of one machine, each given novels from one span of
# years. Each scores [a bank](breaking_it.ipynb) of endings, in which a loss may be willed (*providence*), mean nothing
# (*absurd*), and so on.

# %% tags=["parameters", "show"]
contrasts = ["providence + duty vs therapeutic"]  # besides each kind
followed = ""  # the kind to follow across the war; empty for the first
unit = "byte"  # or "token", "word" or "sum"
study = "data/twins"  # a folder that `twins train` wrote
bank = "data/probes/bank.csv"
questions = "data/probes/questions.csv"
families = "data/probes/families.csv"
labels = "data/novels/labels.csv"
profile = "laptop"

# %% [markdown]
# ## What the twins read
#
# A *window* is a span of years, and its authors are dealt into groups. One group is *held out*: no twin reads their
# books. Each of the others feeds one twin, so the twins of a window share their years, but none of their further
# reading. How far they differ from one another is the noise against which we judge any change. An author who is listed
# under two names can fall in two groups, as [two of ours](caveats.ipynb) do.
#
# An ending about God may lose ground only because the word *God* does. So each twin has a rival, *word counts*, that
# knows nothing but how often the same authors use each word.

# %%
import pandas as pd

import helpers as ec
from helpers.cutoff import english
from helpers.era_twins import controls, passages
from helpers.figures import charts, page, words
from helpers.files.tables import read_table
from helpers.lab.twins import TwinStudy
from helpers.results import published
from helpers.stats import intervals, normalising
from helpers.stimuli.credit import is_ours

lab, trained = ec.begin(profile), TwinStudy.open(study)
scores = ec.twins(bank, study, counts=True, unit=unit, lab=lab)
found = ec.compare(scores, contrasts=contrasts)

# %% tags=["remove-input"]
books = trained.table("books").query("group != ''")
books = books.assign(
    part=books.group.eq("held out").map(
        {False: "authors read", True: "authors held out"}
    )
)
authors = (
    books.pivot_table("author", "window", "part", aggfunc="nunique")
    .iloc[:, ::-1]
    .reset_index()
)
made = "a tiny model that has read nothing but its own authors"
if lora := trained.design.lora:
    under = trained.underneath
    made = f"{under.title} ({under.period}), trained further on {lora.n_blocks * lora.block:,} tokens"
caption = (
    f"The twins read from {(books.part == 'authors read').sum()} books, and {(books.part != 'authors read').sum()} more"
    f" are held out. Each twin, of {len(trained.years())} in all, is {made}."
)
shelf = trained.table("books")
readers = {"": "nobody", "held out": "nobody: held out"}
shelf["read by"] = shelf.group.map(readers).fillna(
    "twin " + shelf.window + " " + shelf.group
)
listing = page.browser(
    shelf[["year", "author", "title", "read by"]],
    f"All {len(shelf)} books of the corpus. A twin reads pages drawn by lot from each of its books.",
    shelf,
    name="books",
)
page.table(authors, caption, books, name="authors-by-window") + page.folded(
    "The books", listing
)

# %% [markdown]
# ## The course of each ending

# %%
per = normalising.phrase(unit)
course = found.windows.query("measure == 'raw'")
chart = charts.over_windows(
    course, f"score {per}, less its average", x="year", hue="model", by="kind"
)
chart = charts.shade(chart, 1914, 1918, "1914–18")

# %% tags=["remove-input"]
samples = "95% intervals over stories, wordings and twins"
caption = (
    "Each kind of ending against its rivals, and each contrast's first side against its second. A line is drawn about"
    f" its own average, so it shows change and not which kind leads. Bands are {samples}."
)
page.figure(chart, caption, course, name="postures-by-year")

# %% [markdown]
# Windows differ in width, so the main measure is the change in ten years. A change is *clear* if chance is unlikely to
# explain it, even allowing for the number of kinds that we test. It might be a change in taste everywhere, and have
# nothing to do with grief. So we also follow *lift*: an ending's score after the stories, less its score after openings
# in which nothing bad happens.

# %%
trend = found.changes.query("change == 'a decade'")
chart = charts.dots(
    trend, "kind", f"change a decade, {per}", hue="model", by="measure"
)


# %% tags=["remove-input"]
def moves(rows: pd.DataFrame) -> str:
    clear = rows[rows.finding]
    said = (
        f"“{row.kind.partition(' vs ')[0]}” {'gains' if row.estimate > 0 else 'loses'} ground"
        + (
            f" against “{row.kind.partition(' vs ')[2]}”"
            if " vs " in row.kind
            else ""
        )
        for row in clear.itertuples()
    )
    return words.listed(said, "no change is clear")


main, lift = (
    trend[(trend.model == "twins") & (trend.measure == measure)]
    for measure in ("raw", "lift")
)
caption = (
    f"Left of the line, a kind loses ground. “Raw” is its score, with nothing subtracted. Bars are {samples}, with no"
    f" allowance for the number of kinds. Depending on the kind, the twins would find a raw change of"
    f" {main.smallest.min():.4f} to {main.smallest.max():.4f} four times"
    " in five, and less often with that allowance. Word counts ignore the opening, so they have no lift."
)
page.figure(chart, caption, trend, name="change-a-decade")

# %% [markdown]
# ## Was the war the break?
#
# If it was, most of the whole change should lie in the one step from the last window before the war to the first after
# it. We call three witnesses. The twins are one. The second is each author's own use of the bank's words, which
# speaks only to vocabulary. For the third we drew passages of loss
# from the held-out novels, and a large language model named the posture of each, without seeing its date or title.
# We fixed the rule after we had seen the authors' answer, the passages' course, and that of earlier twins.

# %%
steps, kinds = found.steps.query("model == 'twins'"), scores.kind.unique()
witnesses = {"the twins": (course.query("model == 'twins'"), steps)}

counted = trained.checks("counted")  # from `ec.compare(bank, corpus=novels)`
asked = "bank == @bank and unit == @unit"
if "steps" in counted and is_ours(bank) and counted["steps"].eval(asked).all():
    witnesses["all authors' words"] = counted["windows"], counted["steps"]

losses = passages.labelled(trained, labels).query("posture != 'no loss'")
if len(losses):
    witnesses["the passages"] = passages.course(losses, kinds)

# %% tags=["remove-input"]
followed = followed or kinds[0]
curves, war = (
    pd.concat(tables, keys=witnesses, names=["witness"]).reset_index("witness")
    for tables in zip(*witnesses.values(), strict=True)
)
clear = (war.witness == "the twins") & war.kind.isin(main.kind[main.finding])
curves, war = curves[curves.kind == followed], war[clear | (war.kind == followed)]
ACROSS = "`from`.str.slice(-4) <= '1914' and to.str.slice(0, 4) >= '1918'"
war, years = war.query(ACROSS), trained.years().groupby("window").year.mean()
war["years"] = (war.to.map(years) - war["from"].map(years)) / (
    years.max() - years.min()
)


def verdict(row: pd.Series) -> str:
    if pd.isna(row.share):
        return "there is no clear change to share out"
    if row.share_low <= 0.5 <= row.share_high:
        said = "we cannot tell whether it was the break"
    elif row.share_low <= row.years <= row.share_high < 0.5:
        said = "it was not the break, and may be a step like any other"
    else:
        said = f"it was {'' if row.share > 0.5 else 'not '}the break"
    return f"it holds {words.span(row.share, row.share_low, row.share_high, '.0%')} of the change, so {said}"


caption = (
    f"Each witness on “{followed}”, in its own unit: a score {per} about its average, or a share of the passages."
    " Bands are 95% intervals. All authors' words overlap the other two witnesses, which share no book."
)
chart = charts.over_windows(curves, followed, x="year", by="witness", shared=False)
page.figure(
    charts.shade(chart, 1914, 1918, "1914–18"),
    caption,
    curves,
    name="three-witnesses",
)

# %% tags=["remove-input"]
if len(war):
    caption = (
        "The step across the war, in each witness's unit, and its share of the whole change where that is clear. Both"
        " have 95% intervals: over stories, wordings and twins for the twins, and over authors for the others."
    )
    shown = war.filter(
        regex="^(witness|kind|estimate|low|high|share(_low|_high)?|origin)$"
    )
    table = page.table(shown, caption, digits=3, name="the-wars-step")
    display(page.folded("The war's step, by each witness", table))
dates = found.dates.query("model == 'twins' and event == 'half'")
timing = pd.DataFrame(
    {"kind": dates.kind, "halfway year": "none: " + dates.note}
).set_index("kind")
for row in dates.dropna(subset="year").itertuples():
    timing.loc[row.kind, "halfway year"] = words.span(
        row.year, row.low, row.high, ".0f"
    )
for row in steps.query(ACROSS).itertuples():
    timing.loc[row.kind, f"the war's step, {per}"] = words.interval(row, 3)
    timing.loc[row.kind, "its share"] = words.span(
        row.share, row.share_low, row.share_high, ".0%"
    )
caption = (
    f"With {samples}, which make no allowance for the number of tests. Only a clear change has a share, and one below"
    " zero means that the step went the other way. A steady slope gets no halfway year."
)
table = page.table(
    timing.replace("unknown", None).reset_index(), caption, steps, name="timing"
)
display(page.folded("Every kind, by the twins", table))
if len(losses):
    slopes = pd.DataFrame(
        intervals.slope(losses.posture == kind, losses.year / 10, losses.author)
        | {"kind": kind}
        for kind in kinds
    ).pipe(intervals.holm)
    caption = (
        f"Each posture's share of {len(losses)} model-labelled passages of loss, by {losses.author.nunique()} authors."
        f" Bars are 95% intervals over authors. As a straight line over the years, {moves(slopes)}."
    )
    shares = witnesses["the passages"][0]
    chart = charts.over_windows(
        shares, "share of passages of loss", by="kind", at=0
    )
    charts.shade(chart, 1914, 1918, "1914–18")
    figure = page.figure(chart, caption, shares, name="postures-in-the-novels")
    caption = "The straight lines: each share's change in ten years, with a 95% interval over authors."
    shown = slopes[["kind", "estimate", "low", "high", "p_holm", "finding"]]
    table = page.table(shown, caption, losses, digits=3, name="passages-by-decade")
    display(page.folded("Every kind, by the passages", figure + table))

# %% tags=["answer"]
windows = sorted(window.replace("-", "–") for window in scores.window.unique())
sentences = [f"In the twins, from {windows[0]} to {windows[-1]}, {moves(main)}."]
if main.p.isna().all():
    sentences = ["With one twin to a window, no change can be told from the noise."]
if len(rivals := trend[(trend.model != "twins") & (trend.measure == "raw")]):
    sentences.append(f"In the twins' word counts, {moves(rivals)}.")
if len(lift):
    sentences.append(
        f"When we count only what a story of suffering adds, {moves(lift)}."
    )
    if not lift.finding.any():
        sentences.append(
            "So nothing here is shown to be about suffering, as against words."
        )
if len(war):
    sentences.append(
        f"The step across the Great War spans {war.years.iloc[0]:.0%} of the time between the end windows."
    )
    sentences += [
        f"For “{row.kind}” by {row.witness}, {verdict(row)}."
        for row in war.sort_values(
            "kind", key=lambda kind: kind != followed, kind="stable"
        ).itertuples()
    ]
page.say_each(sentences, trend, war)

# %% [markdown]
# ## What does a model add?
#
# English is known to have changed in these years: "is come" gave way to "has come", and the coach to the train. We
# counted such changes in the held-out authors, and gave the twins pairs of sentences that differ in nothing else. A
# good twin should move as far as the novelists did, and stay still where no change is clear, as in *two* or *three*.

# %%
history = pd.DataFrame()
if "history" in counted:
    usages = counted["history"].query("used").set_index("usage")
    pairs = (
        english.minimal_pairs().query("usage in @usages.index").assign(opening="")
    )
    odds = ec.twins(pairs, study, counts=True, unit="sum", lab=lab)
    moved = ec.compare(odds, by="usage").change_breakdowns
    history = moved.query(
        "kind == 'new' and measure == 'raw' and change != 'a decade'"
    )
    history = history.join(
        usages[["sort", "half"]].assign(
            counted=usages.estimate, counted_in_read=usages.get("read")
        ),
        on="group",
    )

# %% tags=["remove-input"]
if len(history):
    changed = history[history["sort"] != "stable"]
    recovered = (changed.estimate / changed.counted).groupby(changed.model).median()
    medians = words.listed(
        f"{share:.0%} for the {name.replace('-', ' ')}"
        for name, share in recovered.items()
    )
    caption = (
        f"The move to the new form, from the first window to the last, for {changed.group.nunique()} changes and"
        f" {(usages['sort'] == 'stable').sum()} stable choices. On the dashed line it is as large as was counted in the"
        f" held-out authors. The median share recovered is {medians}. The sentences are model-written."
    )
    if "read" in usages:
        most = (usages.read / usages.estimate)[usages["sort"] != "stable"].median()
        caption += f" The same count in the twins' own authors recovers {most:.0%}."
    label = "move, in log odds"
    chart = charts.scatter(
        history, "counted", "estimate", label, hue="sort", by="model", diagonal=True
    )
    display(page.figure(chart, caption, history, usages, name="known-changes"))
    sources = read_table("data/checks/sources.csv", ["change"]).query(
        "change in @usages.index"
    )
    caption = "What each source attests, as a model summarised its opening or abstract. Some give no date."
    listing = page.browser(
        sources.filter(["change", "title", "attests", "source"]),
        caption,
        usages,
        name="sources",
    )
    display(page.folded("The changes and their sources", listing))
if len(history) and trained.design.base == "chair-1930":
    recipes = published.outside("twin-recipes").rename(
        columns={"rank": "adapter_rank", "gain": "bits_saved", "right": "right_way"}
    )
    caption = "Each was tried on two twins, and on the half of the changes that is not kept for the test."
    table = page.table(recipes, caption, digits=4, name="twin-recipes")
    display(page.folded("The recipes that we tried", table))

# %% [markdown]
# We also ask whether the change in endings outlasts the word *God*.

# %%
twins = scores[scores.reader == "twins"]
secular = twins[twins.religious != "yes"] if "religious" in twins else twins
slope = ec.compare(secular, contrasts=contrasts).changes
slope = slope.query("change == 'a decade' and measure == 'raw'")

# %% tags=["remove-input"]
if "religious" in twins:
    shown = slope[["kind", "estimate", "low", "high", "finding", "origin"]]
    table = page.table(
        shown,
        "The change a decade, with 95% intervals.",
        digits=4,
        name="without-religious-words",
    )
    display(
        page.say(f"Among endings with no religious word, {moves(slope)}.", slope)
        + page.folded("Its figures", table)
    )

# %% [markdown]
# ## Can the instrument be trusted?
#
# Twins that could not see a change would tell us nothing by their silence. Twins that saw one everywhere would tell
# us nothing by their findings. So we plant passages of a known posture in a twin's reading, ask the twins to date
# books that they have not read, and group them at random. [The plan](../book/plans.md) sets out each control, and
# says which were second attempts, or added after a result had been seen. The known changes are scored as whole
# sentences, and the rest per byte.

# %%
doses, dated = controls.doses(trained), controls.dating(trained)
chance = controls.random_groups(twins).iloc[0]
apart = (
    controls.distances(trained, lab, ec.read_probes(bank))
    .groupby("split")
    .distance.mean()
)

# %% tags=["remove-input"]
rows = []
if len(history):
    test, stable = (
        history.query(f"model == 'twins' and {which}")
        for which in ("half == 'test'", "sort == 'stable'")
    )
    way, far, alarms = (
        test.estimate > 0,
        (test.estimate / test.counted).median(),
        intervals.share(stable.p < 0.05),
    )
    rows += [
        (
            "Twins move the right way in 90% of the known changes kept for this test",
            f"{way.sum()} of {len(way)}",
            way.mean() >= 0.9,
        ),
        (
            "They move a median of 75% as far as those changes went",
            f"{far:.0%}",
            far >= 0.75,
        ),
        (
            "They find a change in not clearly over 5% of the stable choices",
            f"{(stable.p < 0.05).sum()} of {len(stable)}, or {words.percent(pd.Series(alarms))}",
            alarms["low"] <= 0.05,
        ),
    ]
for text, own in (
    doses.query("reader == 'twins' and not shuffled").groupby("text", sort=False)
    if len(doses)
    else []
):
    dose = own.dose[own.noticed].min() if own.noticed.any() else own.dose.max()
    raised = words.listed(
        own.kind[(own.dose == dose) & own.finding & (own.estimate > 0)], "no kind"
    )
    control = f"Planted passages (“{text}”) raise the {own.planted.iloc[0]} endings clearly, and no others clearly"
    rows.append(
        (
            control,
            f"as {dose:.0%} of the reading, they raise {raised}",
            own.noticed.any() and dose <= 0.12,
        )
    )
if len(dated):
    right = dated.ends[dated.reader == "twins"].dropna().astype(bool)
    control = "At least 95% of unread books from the first and last windows go to the right one of those two"
    placed = dated.right[dated.reader == "twins"]
    tally = f"{right.sum()} of {len(right)}; over all windows, {placed.sum()} of {len(placed)}"
    rows.append((control, tally, right.mean() >= 0.95))
    error = dated.error[dated.reader == "twins"].mean()
    by_window = placed.groupby(dated.written).agg(["sum", "size"])
    worst = by_window.loc[(by_window["sum"] / by_window["size"]).idxmin()]
    rows.append(
        (
            "Unread books are dated to within 12 years, on average",
            f"{error:.1f} years; of {worst.name}, only {worst['sum']} of {worst['size']} go to their own window",
            error <= 12,
        )
    )
if chance.n:
    control = (
        "Twins grouped at random show a change in not clearly over 5% of tests"
    )
    rate = words.span(chance.estimate, chance.low, chance.high, ".1%")
    rows.append((control, f"{rate} of {chance.n} tests", chance.low <= 0.05))
for split, distance in apart.drop(controls.BY_DATE).items():
    gaps = f"{apart[controls.BY_DATE]:.3f} against {distance:.3f} per byte"
    rows.append(
        (
            f"The first and last windows' twins differ more than twins do by {split}",
            gaps,
            apart[controls.BY_DATE] > distance,
        )
    )
note = (
    ""
    if all(row[2] for row in rows)
    else "Where one fails, the twins' silence or finding on that matter counts for little."
)
if len(doses) and len(jumbled := doses.query("reader == 'twins' and shuffled")):
    seen = (
        jumbled.eval("kind == planted and finding and estimate > 0")
        .groupby(jumbled.text)
        .any()
    )
    heard = (
        doses.query("reader != 'twins' and not shuffled")
        .groupby("text")
        .noticed.any()
    )
    note += (
        f" With their words shuffled, {seen.sum()} of {len(seen)} planted texts still clearly raise their kind."
        " A rise that is not clear may still be as large as before."
        f" Word counts notice {heard.sum()} of {len(heard)}."
    )
display(page.controls(rows, doses, dated, note=note, name="twins-controls"))

if len(doses):
    shown = doses[(doses.reader == "twins") | ~doses.shuffled].assign(
        planting=doses.text.str.removesuffix("-shuffled")
        + doses.dose.map(", {:.0%}".format),
        reading=doses.reader.mask(doses.shuffled, "twins, words shuffled"),
    )
    caption = (
        "Short copies of one late twin read the same pages, with a share replaced by planted passages. Each dot is a"
        " kind's move from a copy with nothing planted, with a 95% interval over stories and wordings."
    )
    chart = charts.dots(
        shown, "kind", "change, per byte", hue="reading", by="planting"
    )
    display(
        page.folded(
            "The planted passages", page.figure(chart, caption, shown, name="doses")
        )
    )

outside = {
    name: controls.dating(trained, table)
    for name, table in trained.checks("placed").items()
}
for name, table in ({"held-out": dated} | outside).items():
    if len(table):
        errors = words.listed(
            f"{error:.0f} years for the {reader.replace('-', ' ')}"
            for reader, error in table.groupby("reader").error.mean().items()
        )
        caption = (
            "A dot for each book. Those above the line seem late. A book goes to the window whose twins it surprises"
            f" least. The mean error is {errors}. Giving every book the median year would be out by"
            f" {table.guessing.mean():.0f}."
        )
        chart = charts.scatter(
            table.astype({"year": int}),
            "year",
            "lean",
            "bits per byte",
            by="reader",
            at=0,
        )
        charts.shade(chart, 1914, 1918, "1914–18")
        display(
            page.folded(
                f"Dating the {name} books",
                page.figure(chart, caption, table, name=f"dating-{name}"),
            )
        )

# %% [markdown]
# ## Beyond grief
#
# The twins also answer the pilot's [short questions and other families](short_questions.ipynb), in many wordings.

# %%
themes = []
for file in (questions, families):
    asked = ec.twins(file, study, counts=True, unit=unit, lab=lab)
    asked["kind"] = asked.family + ": " + asked.kind
    changes = ec.compare(asked).changes.query(
        "change == 'a decade' and measure == 'raw'"
    )
    themes.append(changes[changes.kind.isin(asked.drop_duplicates("family").kind)])
themes = intervals.holm(pd.concat(themes))  # corrected together

# %% tags=["remove-input"]
caption = (
    f"Left of the line, the older answer, which is named, loses ground. Bars are {samples}. In the twins,"
    f" {moves(themes[themes.model == 'twins'])}. In word counts, {moves(themes[themes.model != 'twins'])}."
)
page.figure(
    charts.dots(themes, "kind", f"change a decade, {per}", hue="model"),
    caption,
    themes,
    name="other-questions",
)

# %% [markdown]
# ## What this does not show
#
# The novels are those that happen to have been digitised, and the mix of genres and nations is not the same in every
# window. A year of publication is not a generation. Novels are not sermons or letters of condolence, where a change
# might show sooner, or not at all. And since each kind is measured against the rest, one kind's fall lifts the
# others: among six kinds, each by a fifth as much. Our twins' base read far more from before the war than after,
# which may enlarge their last step. The [caveats](caveats.ipynb) ask models that have read only one window.
#
# ## Something to try
#
# In the first cell, add a contrast of your own, such as `"absurd + antiprogress vs providence"`. Or follow your own
# endings over the years:
#
# ```sh
# empty-chair compare mine.xlsx --models gpt2,word-counts --twins --out mine
# ```
#
# You can also [train twins](../book/manual/twins.md) on other windows or another corpus, and name their folder as
# `study`.
