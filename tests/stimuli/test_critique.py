import pytest

import helpers as ec
from helpers.stimuli.critique import weaknesses

FAIR = {"a": ["a sign from above.", "a word from on high."], "b": ["a matter of fog.", "the fault of the tide."]}


def many(endings, n=10, neutral=()):
    openings = [f"Steamer {number} was late. It was" for number in range(n)]
    return ec.read_probes({"openings": openings, "neutral": neutral, "endings": endings})


@pytest.mark.parametrize(
    ("probes", "expected"),
    [
        (many(FAIR, neutral=["Noon came. It was", "Tea came. It was"]), []),
        (many(FAIR, neutral="Noon came. It was"), ["a single neutral opening"]),
        (many(FAIR, 1), ["a single item"]),
        (many(FAIR, 3), ["few items"]),
        (many(FAIR | {"b": "a matter of the fog."}), ["a single wording"]),
        (many(FAIR | {"b": ["fog.", "tide."]}), ["a kind that differs in length"]),
        (many(FAIR | {"b": [FAIR["a"][0], FAIR["b"][1]]}), ["a repeated ending"]),
        (many(FAIR | {"b": [text[:-1] for text in FAIR["b"]]}), ["unlike punctuation"]),
        (many(FAIR | {"b": ["a very slow steamer.", FAIR["b"][0]]}), ["an echo of the opening"]),
        (many(FAIR)[:-2], ["missing kinds"]),
        (many(FAIR, neutral=["They sat down to", "Tea came. It was"]), ["a neutral opening that may not fit"]),
    ],
)
def test_each_weakness_is_named_and_no_other(probes, expected):
    assert weaknesses(probes).weakness.tolist() == expected


@pytest.mark.parametrize(
    ("endings", "message"), [(["a", "b"], "by kind"), ({}, "by kind"), ({"a": "x", "b": " "}, "row 2")]
)
def test_typed_endings_are_checked(endings, message):
    with pytest.raises(ec.UserError, match=message):
        many(endings, 1)
