import pandas as pd
import pytest

from helpers.config.designs import Design
from helpers.corpus.spelling import evened
from helpers.corpus.split import balance, quotas, split, wide_collections


@pytest.mark.parametrize(
    ("text", "even"),
    [
        ("'Mr Gray's honour !' she cried. 'To-day . . . NEVER.'", '"Mr. Gray\'s honor!" she cried. "Today... Never."'),
        ('"Some one shewed the traveller\'s colours."', '"Someone showed the traveler\'s colors."'),
        ("Four hours of mourning filled McGrath with surprise, every one of them.", None),
    ],
)
def test_spelling_and_typography_are_made_alike(text, even):
    assert evened(text) == (even or text)


def shelf():
    rows = [("1800-1809", name, "wide") for name in "ABBC"] + [("1800-1809", "D", "narrow")]
    rows += [("1900-1909", name, "wide") for name in "BVWXYZ"]
    books = pd.DataFrame(rows, columns=["window", "author", "collection"])
    return books.assign(id=books.index, status="kept", words=1000)


def test_an_author_of_two_windows_is_read_only_where_authors_are_fewer():
    recipe = {"tokens": 16, "block": 16, "batch": 1, "learning_rate": 1, "rank": 1}
    windows = ["1800-1809", "1900-1909"]
    design = Design(version=1, base="b", lora=recipe, windows=windows, replicates=2, held_out=1, balanced=True)
    books = split(shelf(), design)
    assert (books.group[books.author == "B"] != "").tolist() == [True, True, False]
    assert wide_collections(books) == ["wide"]


def test_authors_weigh_alike_and_a_narrow_collection_a_third():
    books = shelf()
    weights = balance(books, books)
    assert weights[:5].tolist() == pytest.approx([0.3, 0.15, 0.15, 0.3, 0.1]) and weights[5:].sum() == pytest.approx(1)
    assert quotas([99, 99, 5], 45, [1, 3, 4]) == [10, 30, 5]
