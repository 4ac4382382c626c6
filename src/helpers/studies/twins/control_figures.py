"""The checks on twins: whether they can date a book, and whether the bank notices a planted posture."""

import pandas as pd
from scipy.stats import binom

from helpers.figures import charts
from helpers.figures.page import Block, say, table
from helpers.figures.words import listed, signed
from helpers.stats import placing
from helpers.stats.intervals import share


def control(passages: pd.DataFrame) -> Block:
    """Each held-out book's lean, and how many are placed rightly between the end windows."""
    books, placed = placing.by_book(passages), placing.leans(passages)
    ends, plain = (placing.place(books, ends_only=True, centred=centred) for centred in (True, False))
    wrong = placed[placed.id.isin(ends.id[~ends.right])]
    unclear = wrong[(wrong.low < 0) & (wrong.high > 0)]
    caption = (
        f"Choosing between the earliest and latest windows, the twins place {against_aim(ends.right)} They misplace"
        f" {listed(wrong.title, 'none')}. Without taking off each twin's average, they get {plain.right.sum()}."
    )
    if placed.low.notna().any():
        caption += " Bars are 95% intervals over each book's passages."
        if len(wrong):
            caption += f" The misplaced books whose bar crosses the line: {listed(unclear.title, 'none')}."
    label = "← nearer the earliest twins, bits per byte, nearer the latest →"
    named = placed.assign(book=placed.title + ", " + placed.year.astype(str))
    return charts.dots(named, "book", label, caption, x="lean", hue="written")


def against_aim(right: pd.Series) -> str:
    """The rest of a sentence that begins "The twins place", and one more on the aim."""
    score = share(right)
    return (
        f"{right.sum()} of {len(right)} books rightly: {score['estimate']:.0%}, with a 95% interval from"
        f" {score['low']:.0%} to {score['high']:.0%}. That"
        f" {'meets' if score['estimate'] >= placing.AIM else 'falls short of'} our aim of {placing.AIM:.0%}."
    )


def amounts(passages: pd.DataFrame) -> Block | None:
    """The control's count from less of each book, where a study has passages enough."""
    counts = placing.by_amount(passages)
    if len(counts) < 2:
        return None
    first, *rest = counts.itertuples()
    more = " ".join(f"With {row.passages} they place {row.ends}." for row in rest)
    return say(
        f"Does more text help? With {first.passages} passages from each novel, they place {first.ends} rightly between"
        f" the end windows. {more}",
        counts,
    )


def all_windows(surprise: pd.DataFrame) -> Block:
    """The table of where books were written and where they were placed."""
    placed = placing.place(surprise)
    chance = 1 / surprise.window.nunique()
    luck = binom.sf(placed.right.sum() - 1, len(placed), chance)
    caption = (
        f"The harder task, with every window to choose from. The twins place {placed.right.sum()} of {len(placed)}"
        f" books rightly. Guessing would get about {chance * len(placed):.0f}, and would do as well as this"
        f" {'under 1%' if luck < 0.01 else f'{luck:.0%}'} of the time."
    )
    return table(placing.confusion(placed), caption, surprise)


def doses(response: pd.DataFrame, lead: str = "") -> Block:
    """`response` is from `TwinStudy.dose_response`."""
    response = _with_shares(response)
    least = response[response.noticed].groupby("measure", sort=False).share.first()
    seen = listed(f"{dose} on “{name}”" for name, dose in least.items())
    caption = (
        f"{lead}The change from the undosed copy, in a reading of {response.tokens.max():,} tokens, with 95%"
        " intervals over openings and wordings. To count as noticed, a rise must survive correction and be over twice"
        " the spread between twins of one window. "
        + (f"The smallest dose that the bank notices is {seen}." if len(least) else "The bank notices none of them.")
    )
    if len(near := response[response.large & ~response.noticed]):
        first = near.groupby("measure", sort=False).share.first()
        caption += (
            " The smallest whose rise is large enough, but too uneven over wordings to count, is"
            f" {listed(f'{dose} on “{name}”' for name, dose in first.items())}."
        )
    label = "change in providence and duty − therapeutic, per byte"
    return charts.dots(response, "share", label, caption, hue="measure")


def doses_by_kind(changes: pd.DataFrame) -> Block:
    """`changes` is from `stats.twins.dose_by_kind`."""
    means = changes.groupby("kind", sort=False).estimate.mean()
    caption = (
        "The same copies, by kind of ending. Averaged over the doses, the change is"
        f" {listed(f'{signed(value, 3)} for {kind}' for kind, value in means.items())}. The bank's measures average"
        " providence with duty and take off therapy, so they can hide a rise in providence alone. We looked at this"
        " afterwards, and did not test it."
    )
    return charts.dots(_with_shares(changes), "share", "change in score, per byte", caption, hue="kind")


def doubts(passages: pd.DataFrame, response: pd.DataFrame | None) -> Block | None:
    """What the two checks leave in doubt, if anything. `response` is None for a study without doses."""
    found = []
    if placing.place(placing.by_book(passages), ends_only=True).right.mean() < placing.AIM:
        found.append("On the held-out books, the twins tell the time less well than we asked of them.")
    if response is not None:
        found.append(dose_verdict(response))
    return say(" ".join(found), passages) if found else None


def dose_verdict(response: pd.DataFrame) -> str:
    """What the design's own doses show, and what follows from it."""
    moral = "A smaller change could pass unseen." if len(_noticed(response)) else "So it may miss a real change too."
    return f"{dose_finding(response, 'the sentences about Providence')} {moral}"


def dose_finding(response: pd.DataFrame, text: str) -> str:
    noticed = _noticed(response)
    found, dose = (
        (f"first noticed {text}", noticed.min()) if len(noticed) else (f"missed {text} even", response.dose.max())
    )
    return f"With diction equal, the bank {found} at {100 * dose:g}% of a reading of {response.tokens.max():,} tokens."


def _noticed(response: pd.DataFrame) -> pd.Series:
    """The plan judges a dose by the measure with diction equal, so that a taste for old words does not count."""
    return response.dose[response.noticed & (response.measure == "diction equal")]


def _with_shares(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(share=(100 * rows.dose).map("{:g}%".format))
