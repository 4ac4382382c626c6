import pandas as pd
import pytest

from helpers.errors import UserError
from helpers.stimuli.texts import exchanged, read_any_texts


def named(*rows):
    return read_any_texts(pd.DataFrame(rows, columns=["Name", "Text"]))


def test_a_text_a_list_a_table_and_a_file_read_alike(tmp_path):
    (tmp_path / "one.csv").write_text("Text\nIt rained.\n")
    for given in ["It rained.", ["It rained."], pd.DataFrame({"carrier": ["It rained. "]}), str(tmp_path / "one.csv")]:
        assert read_any_texts(given).to_numpy().tolist() == [["1", "It rained.", "", ""]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("mistyped.csv", "no such file"),
        (pd.DataFrame({"id": [7, 7], "text": ["a", "b"]}), "row 2: this id is already used"),
        ([], "no rows"),
    ],
)
def test_unusable_texts_get_a_message(given, message):
    with pytest.raises(UserError, match=message):
        read_any_texts(given)


def test_only_the_whole_name_is_exchanged_and_it_stays_text():
    texts = named(("Nice", "Nice is nice, Nicer than Nice."), (r"A\1 (x)", r"See a\1 (X)."), ("広島", "私は広島へ"))
    found = exchanged(texts).set_index(["name", "other"]).text
    assert found["Nice", r"A\1 (x)"] == r"A\1 (x) is nice, Nicer than A\1 (x)."
    assert found[r"A\1 (x)", "Nice"] == "See Nice." and found["広島", "Nice"] == "私はNiceへ"
    assert exchanged(named(("Ely", "Ely is flat."), ("ELY", "ELY is wet."), ("", "No name."))).empty
    with pytest.raises(UserError, match="row 1.*does not contain its name, 'Ely'"):
        exchanged(named(("Ely", "Elysium is far.")))


def test_a_long_list_is_dealt_into_groups_large_enough_for_a_finding():
    found = exchanged(named(*[(f"N{number}", f"To N{number}.") for number in range(70)]))
    assert set(found.groupby("id").size()) == {23, 24} and (found.name == found.other).sum() == 70
