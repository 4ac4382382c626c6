import math

import pandas as pd
import pytest

from helpers.probes import counts
from helpers.stimuli.probes import check_probes


def test_texts_count_by_their_weights_and_in_one_spelling():
    found = counts.tally([("Honour honor", 3), ("to-day", 1)]) / counts.SIZE
    assert found.to_dict() == pytest.approx({"honor": 0.75, "today": 0.25})


def test_a_score_is_the_sum_of_its_words_log_rates_whatever_the_opening():
    own, everybody = pd.Series({"rain": 0.5 * counts.SIZE}), pd.Series({"rain": 0.1, "fell": 0.2}) * counts.SIZE
    probes = check_probes(
        pd.DataFrame({"item": ["a", "b"], "opening": ["Then", "So"], "kind": "k", "ending": "Rain fell xq"})
    )
    expected = math.log(0.9 * 0.5 + 0.1 * 0.1) + math.log(0.1 * 0.2) + math.log(counts.UNKNOWN / counts.SIZE)
    assert counts.score("m", own, everybody, probes).logprob_per_byte.tolist() == pytest.approx([expected / 13] * 2)
