"""What an opening adds to its endings, for any kinds. The unit is the opening."""

import pandas as pd

from helpers.stats.intervals import each, mean
from helpers.stats.ranks import WITHIN


def lifts(scores: pd.DataFrame, neutral: pd.DataFrame) -> pd.DataFrame:
    """Each kind's score less its item's mean: after the story, after a neutral opening, and the difference.

    `neutral` holds the same endings' scores after that opening.
    """
    both = scores.merge(neutral[[*WITHIN, "kind", "logprob_per_byte"]], on=[*WITHIN, "kind"], suffixes=("", "_neutral"))
    story, baseline = (
        both[column] - both.groupby(WITHIN)[column].transform("mean")
        for column in ("logprob_per_byte", "logprob_per_byte_neutral")
    )
    measures = {"after the story": story, "after the neutral opening": baseline, "lift": story - baseline}
    rows = pd.concat(both.assign(measure=name, value=values) for name, values in measures.items())
    return each(rows, ["model", "measure", "kind"], lambda group: mean(group.groupby("opening").value.mean()))
