"""What could mislead in one comparison: the design's weaknesses, and those that only scores can show."""

from collections.abc import Iterator, Sequence

import pandas as pd
from scipy.stats import median_abs_deviation

from helpers.comparison import estimates
from helpers.comparison.questions import RAW, answerable, each_kind
from helpers.errors import UserError
from helpers.stimuli.critique import COLUMNS, Weakness, first_few, weaknesses
from helpers.stimuli.probes import ITEM, check_probes, is_neutral

STRAY, MANY_WORDINGS = 3, 20
# By model: its scores of the endings alone, or why it has none. One with no start token cannot score a first word.
Bare = dict[str, pd.DataFrame | UserError]


def without_openings(probes: pd.DataFrame) -> pd.DataFrame | None:
    """Each of the stories' endings once, after nothing. None if they have no opening, or differ in that."""
    if (probes.opening == "").all() or (probes.groupby(ITEM).opening.nunique() > 1).any():
        return None
    endings = probes[~is_neutral(probes)].drop_duplicates(["family", "kind", "ending"])
    endings = endings[["family", "kind", "ending"]].sort_values(["family", "kind", "ending"])
    return check_probes(endings.assign(opening="", item="alone"))


def cautions(
    probes: pd.DataFrame, scores: pd.DataFrame, gaps: Sequence[str], found: pd.DataFrame, bare: Bare
) -> pd.DataFrame:
    """`found` holds the estimates."""
    rows = list(weaknesses(probes).itertuples(index=False, name=None))
    rows += _strays(scores)
    if gaps:
        reason = (
            "The probes lack the endings for these. Kinds are compared after the same opening, and lift needs the same"
            " wordings after a story and a neutral opening."
        )
        rows.append(("left out of the tables", first_few(gaps), reason))
    rows += [("not tried with no opening", name, str(why)) for name, why in bare.items() if isinstance(why, UserError)]
    if scored := [table for table in bare.values() if not isinstance(table, UserError)]:
        rows += _head_starts(without_openings(probes), pd.concat(scored), found)
    return pd.DataFrame(rows, columns=COLUMNS)


def _strays(scores: pd.DataFrame) -> Iterator[Weakness]:
    """Endings that score far below all the others, in kinds with too few wordings to absorb them."""
    means = scores.groupby(["model", "kind", "ending"], sort=False).logprob_per_byte.mean()
    gaps = means - means.groupby("model").transform("median")
    spread = gaps.groupby("model").transform(lambda own: median_abs_deviation(own, scale="normal"))
    few = means.groupby(["model", "kind"]).transform("size").between(2, MANY_WORDINGS - 1)
    if strays := list(means[few & (gaps < -STRAY * spread)].index.unique("ending")):
        reason = "A slip of the keys or one rare word can do that, and it drags its whole kind down. Check for a slip."
        yield "an ending far below the rest", first_few([f"“{text}”" for text in strays]), reason


def _head_starts(bare: pd.DataFrame, scores: pd.DataFrame, found: pd.DataFrame) -> Iterator[Weakness]:
    """A kind that is clearly ahead with no opening, or that comes first both with and without one."""
    questions, _ = answerable(bare, each_kind(bare), [RAW])
    alone = estimates.by_model(estimates.aligned(scores, bare, found.unit.iloc[0]), questions)
    both = alone.merge(found[found.measure == RAW], on=["model", "kind"], suffixes=("", "_after"))
    best = both.groupby("model")[["estimate", "estimate_after"]].transform("max")
    ahead = both[(both.low > 0) | ((both[best.columns] == best).all(axis=1) & (both.estimate > 0))]
    if len(ahead):
        where = "; ".join(f"{row.kind}, for {row.model}" for row in ahead.itertuples())
        reason = "Its words are the likelier ones even by themselves. Lift, over neutral openings, takes that off."
        yield "a kind that wins with no opening", where, reason
