import pandas as pd
import pytest

from helpers.errors import UserError
from helpers.stimuli.critique import weaknesses
from helpers.stimuli.probes import typed_probes

FAIR = {"a": "a sign from above.", "b": "a matter of fog."}


def many(endings, n=10):
    return pd.concat(
        typed_probes(f"Steamer {number} was late:", endings).assign(item=f"i{number}") for number in range(n)
    )


@pytest.mark.parametrize(
    ("probes", "expected"),
    [
        (many(FAIR), []),
        (many(FAIR, 1), ["a single item"]),
        (many(FAIR, 3), ["few items"]),
        (many(FAIR | {"b": "fog."}), ["very unequal lengths"]),
        (many(FAIR | {"b": FAIR["a"]}), ["a repeated ending"]),
        (many(FAIR | {"b": "a matter of fog"}), ["unlike punctuation"]),
        (many(FAIR | {"b": "a slow steamer."}), ["an echo of the opening"]),
        (many(FAIR)[:-1], ["a single ending", "missing kinds"]),
    ],
)
def test_each_weakness_is_named_and_no_other(probes, expected):
    assert weaknesses(probes).weakness.tolist() == expected


@pytest.mark.parametrize(
    ("endings", "message"), [(["a", "b"], "by kind"), ({}, "by kind"), ({"a": "x", "b": " "}, "row 2")]
)
def test_typed_endings_are_checked(endings, message):
    with pytest.raises(UserError, match=message):
        typed_probes("It was", endings)
