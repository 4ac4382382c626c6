"""The twins' findings as figures and sentences, each made from its table."""

from typing import Any

import numpy as np
import pandas as pd

from helpers.corpus.split import HELD_OUT
from helpers.figures import charts, page
from helpers.figures.canvas import Chart
from helpers.figures.page import Block
from helpers.figures.words import STRICTER, interval, listed
from helpers.lab.twins import TwinStudy
from helpers.studies.twins import change, novels
from helpers.studies.twins.change import COUNTS, DECADE, TWINS, WAR, WHOLE

LEAD = "providence"
# The novels' curve for a posture is left off the opening figure if fewer passages than this have it.
FEWEST_PASSAGES = 12
SAMPLES = "95% intervals over stories, wordings and twins"


def dashed(window: object) -> str:
    return str(window).replace("-", "–")


def machines(study: TwinStudy) -> Block:
    """What a twin is, in this study."""
    design, count = study.design, len(study.twins(study.main))
    if design.lora:
        under = study.underneath
        what = (
            f"Each is {under.title}, lightly retrained on {design.lora.n_blocks * design.lora.block:,} tokens from its"
            f" own authors. Underneath, it has read all that {under.title} read ({under.period})."
        )
    else:
        what = "Each is a tiny model that has read nothing but its own authors."
    span = f"{len(design.windows)} spans of years, or windows, from {design.windows[0][:4]} to {design.windows[-1][5:]}"
    return page.say(f"There are {count} twins, in {span}. {what}", study.table("books"))


def shelves(study: TwinStudy) -> Block:
    books = study.table("books")
    parts = {"read": books[~books.group.isin(["", HELD_OUT])], "held out": books[books.group == HELD_OUT]}
    table = pd.DataFrame({f"authors {name}": rows.groupby("window").author.nunique() for name, rows in parts.items()})
    table.insert(0, "mean year read", study.years().groupby("window").year.mean().round().astype(int))
    caption = f"The twins read from {len(parts['read'])} books, and {len(parts['held out'])} more are held out."
    if study.design.balanced:
        caption += " Spelling is made alike, authors weigh alike, and none is read in two windows."
    return page.table(table.rename(dashed).reset_index(), caption, books, name="authors-by-window")


def verdict(changes: pd.DataFrame, scores: pd.DataFrame) -> Block:
    """What share of the change can lie across the Great War, when it came, and whether word counts show it too."""
    decade = changes[(changes.change == DECADE) & (changes.kind != change.CLOSURE)]
    main = decade[decade.reader == TWINS]
    if main.p.isna().all():
        return page.say("With one twin to a window, no change can be told from the noise.", changes)
    clear, windows = main[main.finding].sort_values("p"), sorted(scores.window.unique())
    span = f"between {dashed(windows[0])} and {dashed(windows[-1])}"
    if clear.empty:
        return page.say(f"No kind of ending clearly gains or loses ground {span}.", changes)
    lead = clear.iloc[int(np.argmax(clear.kind == LEAD))]
    when, move, said = change.timing(scores, lead.kind), "rise" if lead.estimate > 0 else "decline", []
    if not np.isnan(when["share"]):
        war = "The twins cannot tell whether the Great War was the break"
        if when["low"] > 0.5 or when["high"] < 0.5:
            war = f"In the twins, the Great War was {'not ' * bool(when['high'] < 0.5)}the break"
        whole = f"the {lead.kind} ending's {move}"
        said.append(f"{war}: the step across it holds {_share(when, whole)}.")
    others = listed((f"the {row.kind} ending {_way(row)}" for row in clear.itertuples() if row.kind != lead.kind), "")
    subject = "That ending" if said else f"In the twins, the {lead.kind} ending"
    said.append(f"{subject} {_way(lead)} ground {span}, {_half(when)}{f', while {others}' * bool(others)}.")
    for row in decade[(decade.reader == COUNTS) & (decade.kind == lead.kind)].itertuples():
        shows = "shows the same" if row.finding and _way(row) == _way(lead) else "does not clearly show this"
        said.append(f"Simply counting the same authors' words {shows} {move} in {lead.kind}.")
    return page.say_each(said, changes)


def headline(changes: pd.DataFrame, readers: dict[str, pd.DataFrame]) -> Block:
    """The leading kind's change, in one sentence and one figure."""
    decade = changes[(changes.change == DECADE) & (changes.kind == LEAD) & changes.finding].set_index("reader")
    if TWINS not in decade.index:
        return verdict(changes, readers[TWINS])
    when, lead = change.timing(readers[TWINS], LEAD), decade.loc[TWINS]
    half = _half(when).replace("half of it", "with half of that change")
    way = "more" if lead.estimate > 0 else "less"
    text = f"On the whole, the later the novels on which a machine is retrained, the {way} it expects"
    text += f" the {LEAD} ending, {half}"
    if when["low"] <= 0.5 <= when["high"]:
        text += "; we cannot tell whether the Great War was a break"
    if COUNTS in decade.index and _way(decade.loc[COUNTS]) == _way(lead):
        text += ", and simply counting the novels' words shows the same trend"
    curves = change.curves(readers).query("kind == @LEAD")
    table = odds(curves, curves[:0].assign(passages=0))
    caption = (
        f"How many times as likely a {LEAD} ending is, against the other kinds, as in the average span of years. Bands"
        f" are {SAMPLES}. Each span is drawn at the mean year of its novels."
    )
    chart = charts.over_windows(table, "odds, where the average span is 1", x="year", hue="reader", at=1)
    return page.say(f"{text}.", changes) + page.figure(chart, caption, table, name=f"{LEAD}-by-year")


def _way(row: Any) -> str:
    return "gains" if row.estimate > 0 else "loses"


def _half(when: dict[str, float]) -> str:
    if np.isnan(when["half_by"]):
        return "with no turn that can be dated"
    return f"half of it by about {when['half_by']:.0f} (95% interval, {when['earliest']:.0f} to {when['latest']:.0f})"


def _share(when: dict[str, float], whole: str) -> str:
    share, low, high = (f"{when[name]:.0%}".replace("-", "−") for name in ("share", "low", "high"))
    return f"{share} of {whole} (95% interval, {low} to {high})"


def odds(curves: pd.DataFrame, shares: pd.DataFrame) -> pd.DataFrame:
    """Every reader on one scale: how many times as likely a posture is in a window as in the average one."""
    ends = ["estimate", "low", "high"]
    common = shares[shares.groupby("kind").passages.transform("sum") >= FEWEST_PASSAGES]
    return pd.concat(
        [
            curves.assign(**np.exp(curves[ends].mul(curves.n_bytes, axis=0))),
            common.assign(**common[ends].div(common.groupby("kind").estimate.transform("mean"), axis=0)),
        ]
    )[["reader", "kind", "window", "year", *ends, "origin"]]


def odds_chart(table: pd.DataFrame) -> Chart:
    label = "times as likely as in the average window"
    return charts.over_windows(table, label, x="year", hue="reader", by="kind", at=1, shared=False)


def answer(curves: pd.DataFrame, shares: pd.DataFrame) -> Block:
    table = odds(curves, shares)
    caption = (
        "How many times as likely each kind of ending is as in the average window. For the twins"
        f"{' and their word counts' * (COUNTS in set(curves.reader))}, that is a sentence's odds against the other"
        f" kinds', with {SAMPLES}."
    )
    if len(shares):
        rare = [kind for kind in shares.kind.unique() if kind not in set(table.kind[table.reader == novels.NOVELS])]
        caption += (
            f" For the novels, it compares windows by their shares of {shares.drop_duplicates('window').of.sum()}"
            " model-labelled passages of loss, with intervals over authors."
        )
        caption += f" They have no line for {listed(rare)}, which too few passages take." * bool(rare)
    return page.figure(odds_chart(table), caption, table, name="postures-by-year")


def trends(changes: pd.DataFrame) -> Block:
    main = changes[changes.change == DECADE]
    own = main[main.reader == TWINS]
    caption = (
        f"Left of the line, a kind loses ground to the rest. In the twins, {_clear(own)}. Bars are {SAMPLES}. A change"
        f" of {own.smallest.median():.4f} a decade would be found four times in five, and a smaller one less often."
    )
    chart = charts.dots(main, "kind", "change a decade, per byte", hue="reader")
    return page.figure(chart, caption, _tidy(main), name="change-a-decade")


def particular(lifts: pd.DataFrame) -> Block:
    """Whether a change is in how the twins answer suffering, or in their taste everywhere."""
    own = lifts[(lifts.change == DECADE) & (lifts.reader == TWINS)]
    if own.empty:
        return page.say("These probes have no neutral openings, to show whether a change is particular to suffering.")
    lead = "When we subtract what each ending scores after openings in which nothing bad happens,"
    if not own.finding.any():
        return page.say(f"{lead} no change is clear. So none is shown to be particular to suffering.", lifts)
    return page.say(f"{lead} {_clear(own)}.", lifts)


def steps(changes: pd.DataFrame, scores: pd.DataFrame) -> Block:
    own = changes[(changes.reader == TWINS) & (changes.change != DECADE)]
    whole, war = (own[own.change == name] for name in (WHOLE, WAR))
    caption = f"From the first window to the last, {_clear(whole)}."
    caption += f" Across the Great War alone, {_clear(war)}." * bool(len(war))
    caption += (
        f" Bars are {SAMPLES}. A change of {whole.smallest.median():.3f} between two windows would be found four times"
        f" in five. {STRICTER}"
    )
    shown = page.figure(charts.dots(own, "kind", "change, per byte", hue="change"), caption, _tidy(own), name="steps")
    moved, said = changes[(changes.reader == TWINS) & (changes.change == DECADE) & changes.finding], []
    for row in moved[moved.kind != change.CLOSURE].itertuples():
        when = change.timing(scores, row.kind)
        step = "" if np.isnan(when["share"]) else f", and the war's step holds {_share(when, 'the whole')}"
        said.append(f"The {row.kind} ending {_way(row)} ground, {_half(when)}{step}.")
    note = "These intervals make no allowance for our having tested several kinds."
    return shown + page.say_each([*said, note], own) if said else shown


def addition(changes: pd.DataFrame, parts: pd.DataFrame) -> Block:
    """In a sentence, whether the twins see anything that their word counts do not."""
    left = parts[(parts.reader == change.LESS_COUNTS) & (parts.change == DECADE)]
    if left.empty:
        return page.say("This study has no word counts to set against its twins.")
    before = changes[(changes.reader == TWINS) & (changes.change == DECADE) & changes.finding]
    kept = (left.set_index("kind").estimate / before.set_index("kind").estimate).dropna()
    moves = (f"{row.kind} still {_way(row)} ground" for row in left[left.finding].itertuples())
    text = "Once word counts are taken out, "
    if len(kept):
        shares = (f"{share:.0%} of the change in {kind}" for kind, share in kept.items())
        text += f"what is left is {listed(shares)}, and "
    nothing = "no change is clear any more. So the twins are not shown to add anything to word counts"
    return page.say(f"{text}{listed(moves, nothing)}.", left)


def added(changes: pd.DataFrame, parts: pd.DataFrame) -> Block:
    """`parts` has the changes in what is left of the twins' scores, under a `reader` for each way of leaving it."""
    table = pd.concat([changes[changes.reader == TWINS], parts]).query("change == @DECADE")
    caption = f"The twins' change a decade, with {SAMPLES}."
    if len(secular := table[table.reader == change.SECULAR]):
        caption += f" Among endings with no religious word, {_clear(secular)}."
    chart = charts.dots(table, "kind", "change a decade, per byte", hue="reader")
    return addition(changes, parts) + page.figure(chart, caption, _tidy(table), name="what-a-model-adds")


def the_novels(labels: pd.DataFrame, shares: pd.DataFrame) -> Block:
    if labels.empty:
        return page.say("No passage of this study's held-out books has been labelled.")
    losses = labels[labels.posture != novels.NO_LOSS]
    trends = novels.trends(labels, list(shares.kind.unique()))
    moved = (
        f"{row.kind} changes by {interval(_percent(row), 1)} points a decade"
        for _, row in trends[trends.finding].iterrows()
    )
    commonest = shares[shares.kind == shares.groupby("kind").passages.sum().idxmax()]
    course = listed(f"{row.estimate:.0%}" for row in commonest.itertuples())
    caption = (
        f"Of {len(labels)} passages from {labels.author.nunique()} held-out authors, {len(losses)} are about a loss,"
        f" and {losses.posture.isin(shares.kind).sum()} of those take a posture. The commonest is"
        f" {commonest.kind.iloc[0]}, window by window in {course} of the passages of loss. Bands are 95% intervals"
        " over authors. Allowing for the number of tests,"
        f" {listed(moved, 'no posture clearly rises or falls over the years')}. The passages are model-labelled."
    )
    if "again" in labels and (labels.again != "").any():
        again = novels.agreement(labels, "again")
        caption += (
            f" On {again.n:.0f} passages labelled twice, the two readings agree on {again.same:.0%}"
            f" (Cohen's κ {again.kappa:.2f})."
        )
    chart = charts.over_windows(shares, "share of passages of loss", x="year", by="kind", at=0)
    return page.figure(chart, caption, shares, name="postures-in-the-novels")


def questions(found: pd.DataFrame) -> Block:
    own = found[found.reader == TWINS]
    ways = {"loses": own[own.finding & (own.estimate < 0)], "gains": own[own.finding & (own.estimate > 0)]}
    clear = (
        f"it clearly {way} ground on {listed(question.partition(':')[0] for question in rows.question)}"
        for way, rows in ways.items()
        if len(rows)
    )
    caption = (
        f"Left of the line, the older answer, named first, loses ground. Among the twins' {len(own)} themes,"
        f" {listed(clear, 'none clearly changes')}. Bars are {SAMPLES}."
    )
    chart = charts.dots(found, "question", "change a decade, per byte", hue="reader")
    return page.figure(chart, caption, _tidy(found), name="other-questions")


def _clear(rows: pd.DataFrame) -> str:
    moves = (f"the {row.kind} ending clearly {_way(row)} ground" for row in rows[rows.finding].itertuples())
    return listed(moves, "no change is clear").replace(
        f"the {change.CLOSURE} ending", f"the measure of {change.CLOSURE}"
    )


def _percent(row: pd.Series) -> pd.Series:
    return 100 * row[["estimate", "low", "high"]]


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=table.filter(like="share_").columns)
