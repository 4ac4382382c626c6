"""A table of scores, read back."""

import numpy as np
import pandas as pd

from helpers.stimuli.probes import ITEM


def holds_together(scores: pd.DataFrame) -> bool:
    """Whether the numbers follow from each other as the scorer leaves them. An edited table's seldom do."""
    numbers = scores[["logprob", "n_bytes", "logprob_per_byte", "rank"]].apply(pd.to_numeric, errors="coerce")
    items = [scores[column] for column in ["probes", "model", *ITEM] if column in scores]
    ranks = numbers.logprob_per_byte.groupby(items).rank(method="min", ascending=False)
    divided = np.allclose(numbers.logprob / numbers.n_bytes, numbers.logprob_per_byte, rtol=1e-6, atol=0)
    return bool(divided and (ranks == numbers["rank"]).all())
