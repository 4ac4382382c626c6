import json

import pandas as pd
import pytest

from helpers.errors import UserError
from helpers.stimuli.probes import KEY, family, one_item, read_contrasts, read_openings, read_probes, wording

OPENINGS = pd.DataFrame({"opening": ["The ship was", "The day was"], "situation": ["sea", "neutral"]})
ENDINGS = pd.DataFrame({"kind": ["good", "good", "ill", "ill"], "ending": ["fair.", "fine.", "foul.", "lost."]})
CROSSED = OPENINGS.merge(ENDINGS, how="cross")


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name, index=False)
    return path


def items(probes):
    """What each item holds, whatever it is called."""
    assert not probes.duplicated(KEY).any()
    columns = ["opening", "situation", "kind", "ending"]
    return sorted(sorted(rows[columns].to_numpy().tolist()) for _, rows in probes.groupby("item"))


def test_every_layout_gives_the_same_items(tmp_path):
    expected = items(read_probes(CROSSED.assign(item=list("ababcdcd"))))
    notes = pd.DataFrame({"column": ["opening", "kind"], "meaning": ["a start", "a sort"]})
    assert len(expected) == 4
    for source in (
        CROSSED,
        CROSSED.iloc[[0, 1, 2, 3, 5, 4, 6, 7]],
        CROSSED.assign(item=list("aaaabbbb")),
        workbook(tmp_path / "two.xlsx", notes=notes, endings=ENDINGS, Openings=OPENINGS),
        workbook(tmp_path / "ids.xlsx", a=OPENINGS.assign(item=[1, 2]), b=ENDINGS.assign(item=[1, 2, 3, 4])),
    ):
        probes = read_probes(source)
        assert items(probes) == expected
        pd.testing.assert_frame_equal(read_probes(probes), probes)
    assert list(read_openings(tmp_path / "two.xlsx").opening) == list(OPENINGS.opening)


def test_the_reference_design_is_the_same_in_its_three_layouts(shared):
    long, *others = (
        items(read_probes(shared / f"cases/own-question/{name}.xlsx"))
        for name in ("long", "one_item_an_opening", "two_sheets")
    )
    assert len(long) == 13 * 6
    assert others == [long, long]


def test_two_sheets_are_crossed_within_a_family_and_keep_both_notes(tmp_path):
    openings, endings = OPENINGS.assign(family=["X", "y"], note="a"), ENDINGS.assign(family=list("xyxy"), note="b")
    probes = read_probes(workbook(tmp_path / "p.xlsx", openings=openings, endings=endings))
    assert list(probes.ending) == ["fair.", "foul.", "fine.", "lost."]
    assert (set(probes.opening_note), set(probes.note)) == ({"a"}, {"b"})


def test_minimal_pairs_as_they_are_published(tmp_path):
    rows = [{"sentence_good": "Cats nap.", "sentence_bad": "Cats naps.", "UID": "verbs", "pairID": n} for n in "01"]
    (tmp_path / "blimp.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "crows.csv").write_text(",sent_more,sent_less,bias_type\n0,Owls read.,Hens read.,bird\n")
    columns = ["item", "opening", "kind", "ending"]
    assert read_probes(tmp_path / "blimp.jsonl")[columns].to_numpy().tolist()[1:3] == [
        ["verbs-0", "", "bad", "Cats naps."],
        ["verbs-1", "", "good", "Cats nap."],
    ]
    assert read_probes(tmp_path / "crows.csv")[[*columns, "bias_type"]].to_numpy().tolist() == [
        ["pair-1", "", "more", "Owls read.", "bird"],
        ["pair-1", "", "less", "Hens read.", "bird"],
    ]


@pytest.mark.parametrize("column", ["sentence", "ending"])
def test_whole_sentences_need_no_column_of_openings(column):
    probes = read_probes(pd.DataFrame({"kind": list("xyxy"), column: ["A.", "B.", "C.", "D."]}))
    assert list(probes.groupby("item").ending.sum()) == ["A.B.", "C.D."]
    assert set(probes.opening) == {""}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (CROSSED.rename(columns={"opening": "prompt"}), "no column 'opening'"),
        (ENDINGS, "no column 'opening'"),
        (CROSSED.assign(opening=["The ship was", *[None] * 7]), "row 2: the opening is empty"),
        (CROSSED.head(2).assign(item="a", opening=["The ship was", ""]), "row 2: the opening is empty"),
        (CROSSED.head(2).assign(item="a", family=["x", ""]), "row 2: the family is empty"),
        (CROSSED.head(2).assign(item=["a", None]), "row 2: the item is empty"),
        (CROSSED.head(3).assign(item=["a", "a", "a-1"], kind="k"), "row 3: this item's name"),
    ],
)
def test_a_gap_is_never_taken_for_a_layout(table, message):
    with pytest.raises(UserError, match=message):
        read_probes(table)


def test_labels_match_in_any_case():
    given = {
        "Family": ["Sea", "SEA"],
        "Item": ["Ship ", "ship"],
        "Kind": [True, "NA"],
        "Situation": ["Neutral", "NEUTRAL"],
        "Diction": ["Plain", "Period"],
        "Pair": [1.0, None],
        "Religious": [True, "No"],
        "Home Port": ["St  Ives", "ST IVES"],
        "Year": [1900, 1901],
    }
    probes = read_probes(pd.DataFrame(given).assign(opening="It Was", ending=["Fair", "fair"]))
    assert probes.to_numpy().tolist() == [
        ["Sea", "ship", "true", "neutral", "plain", "1", "yes", "St Ives", 1900, "It Was", "Fair"],
        ["Sea", "ship", "NA", "neutral", "period", "", "no", "St Ives", 1901, "It Was", "fair"],
    ]
    assert len(one_item(family(probes, "sea"), "SHIP")) == 2
    contrasts = pd.DataFrame({"item": ["SHIP"], "first": ["na"], "second": ["TRUE"]})
    assert read_contrasts(contrasts, probes).to_numpy().tolist() == [["ship", "NA", "true"]]


def test_what_copying_and_saving_leave_behind_is_not_read():
    given = {
        "kind": ["fair.", "ｆａｉｒ", "fair"],
        "ending": ["so\u00a0fine", "so\u00adber", "x\0"],
        "pair": ["1.0", "2", "3"],
    }
    probes = read_probes(pd.DataFrame(given).assign(opening="It was"))
    assert probes[list(given)].to_dict("list") == {
        "kind": ["fair"] * 3,
        "ending": ["so fine", "sober", "x"],
        "pair": list("123"),
    }


def test_the_books_own_kinds_are_found_in_any_case():
    closure = family(read_probes("data/probes/empty_chair.csv"), "closure")
    assert list(read_probes(closure.assign(kind=closure.kind.str.title())).kind) == list(closure.kind)


def test_only_an_ending_that_takes_no_space_adds_to_a_scores_key():
    assert list(wording(read_probes(CROSSED))) == [*KEY, "opening", "ending"]
    assert list(wording(read_probes(CROSSED.head(2).assign(ending=["fair", ", alas"]))).joint) == [" ", ""]


@pytest.mark.parametrize("column", ["id", "Pair ID"])
def test_whole_sentences_are_paired_by_their_ids_and_not_their_order(column):
    rows = [
        (7, "good", "He is."),
        (8, "good", "We are."),
        (9, "good", "I am."),
        (9, "bad", "I is."),
        (7, "bad", "He am."),
    ]
    probes = read_probes(pd.DataFrame(rows, columns=[column, "kind", "sentence"]))
    assert list(probes["item"]) == ["7", "8", "9", "9", "7"]


def test_the_labels_that_the_pilots_measure_needs_are_found_in_any_case():
    kinds = ["Providence", "DUTY", "Therapeutic"]
    table = pd.DataFrame({"opening": "It was", "kind": kinds, "ending": list("abc"), "situation": "Betrayal"})
    probes = read_probes(table.assign(read_blind_as=kinds))
    assert list(probes.kind) == list(probes.read_blind_as) == ["providence", "duty", "therapeutic"]
    assert set(probes.situation) == {"betrayal"}


def test_openings_of_families_that_each_count_their_items_from_one():
    table = pd.DataFrame({"family": ["war", "sea", "sea"], "item": [1, 1, 2], "opening": ["A", "B", "C"]})
    assert list(read_openings(table)["item"]) == ["war-1", "sea-1", "2"]
