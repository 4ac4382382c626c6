import lzma
import random

import corpora
import numpy as np
import pandas as pd
import pytest

from helpers.config.designs import Design
from helpers.corpus import books as reader
from helpers.corpus.books import read_books
from helpers.corpus.catalogue import catalogue, report
from helpers.corpus.cleaning import Anachronisms, paragraphs
from helpers.corpus.split import HELD_OUT, quotas, split
from helpers.corpus.token_blocks import Shelf, shuffled_blocks
from helpers.errors import UserError

LATE = Anachronisms.read()
DESIGN = Design(**corpora.DESIGN, base="none")


def audited(path):
    return catalogue(read_books(path), corpora.WINDOWS, LATE)


def test_every_layout_reads_alike(tmp_path):
    rows = corpora.books()[:3]
    expected = audited(corpora.write(tmp_path / "plain.jsonl", rows))
    pd.DataFrame(rows).rename(columns=str.title).to_parquet(tmp_path / "all.parquet")
    for folder in ("shards", "texts"):
        (tmp_path / folder).mkdir()
    corpora.write(tmp_path / "shards/b.JSONL", rows[:1])
    rest = corpora.write(tmp_path / "rest", rows[1:]).read_bytes()
    (tmp_path / "shards/a.jsonl.xz").write_bytes(lzma.compress(b"\xef\xbb\xbf" + rest.replace(b"\n", b"\r\n\r\n")))
    for row in rows:
        wrapped = row["text"].replace(". ", ".\n").replace("\n", "\r\n")
        (tmp_path / "texts" / f"{row['id']}.txt").write_bytes(wrapped.encode("utf-8-sig"))
    manifest = pd.DataFrame(rows).drop(columns="text").assign(File=lambda table: table.id + ".txt")
    manifest.to_csv(tmp_path / "texts/manifest.csv", sep=";", index=False)
    for name in ("all.parquet", "shards", "texts"):
        pd.testing.assert_frame_equal(audited(tmp_path / name), expected)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"text": "a"}\n{"text": "caf\xe9"}', "row 2: not UTF-8"),
        (b'{"text": "a"}\n{"text": ', "row 2: not JSON"),
        (b'{"body": "a"}', "row 1: no `text`"),
        (b'{"id": 1, "text": "a"}\n{"id": "1", "text": "b"}', "row 2: another book already has the id '1'"),
        (b'{"text": "' + b"a" * 2**20 + b'"}', "row 1: more than 1 MB"),
        (b"", "no books"),
    ],
    ids=range(6),
)
def test_a_bad_corpus_is_named_with_its_row(tmp_path, monkeypatch, data, message):
    monkeypatch.setattr(reader, "MAX_BOOK_BYTES", 2**20)
    (tmp_path / "c.jsonl").write_bytes(data)
    with pytest.raises(UserError, match=message):
        audited(tmp_path / "c.jsonl")


def test_a_manifest_cannot_name_a_file_outside_its_folder(tmp_path):
    (tmp_path / "c").mkdir()
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "c/manifest.csv").write_text("file,year\n../private.txt,1890")
    with pytest.raises(UserError, match="row 2: the folder has no file"):
        list(read_books(tmp_path / "c"))


def test_the_audit_finds_each_planted_fault_and_accounts_for_every_token(tmp_path):
    first, leaky, misdated = (
        corpora.book(name, 1890, name, n_paragraphs=40) for name in ("first", "leaky", "misdated")
    )
    leaky["text"] += "\n\nThe Bolsheviks came in 1919."
    misdated["text"] = misdated["text"].replace("daughter", "radar")
    rows = [
        first | {"id": "reprint", "year": 1925, "text": "A new preface.\n\n" + first["text"].upper().replace(",", "")},
        first,
        leaky,
        misdated,
        corpora.book("later", "1920-05-01", "x") | {"text": "The Bolsheviks came in 1919."},
        *(corpora.book(name, year, "x") for name, year in [("undated", None), ("vague", "c. 1890"), ("gap", 1899)]),
    ]
    table = audited(corpora.write(tmp_path / "c.jsonl", rows)).set_index("id")
    assert table.status.to_dict() == {
        "first": "kept",
        "leaky": "kept",
        "later": "kept",
        "reprint": "duplicate",
        "misdated": "kept",
        "vague": "kept",
        "undated": "no date",
        "gap": "outside the windows",
    }
    assert (table.late_tokens.leaky, table.late_terms.leaky, table.late_tokens.later) == (5, "1919; bolshevik", 0)
    assert set(table.index[table.doubt != ""]) == {"reprint", "misdated", "vague"} and "radar" in table.doubt.misdated
    shares = report(table).set_index("outcome").share
    assert (
        shares.sum() == pytest.approx(1)
        and shares["anachronistic paragraphs"] == (5 + table.late_tokens.misdated) / table.tokens.sum()
    )
    shelf = Shelf(tmp_path / "c.jsonl", table.loc[["leaky"]].reset_index(), LATE)
    assert "Bolshevik" not in next(shelf.texts())[1]


def test_typography_is_made_plain_and_words_are_not_changed():
    assert paragraphs("“Don’t,” said\r\nZoë.\r\n\r\n\r\nNo—never.") == ['"Don\'t," said Zoë.', "No—never."]
    assert paragraphs("One.\nTwo.") == ["One.", "Two."]


@pytest.mark.parametrize("seed", range(5))
def test_no_author_is_in_two_groups_and_none_held_out_is_read_in_any_window(tmp_path, seed):
    names = ["H. G. Wells", "Wells, H.G.", "h g wells"]
    rows = corpora.books() + [
        corpora.book(f"w{era}{copy}", int(window[:4]), names[era - copy], n_paragraphs=3)
        for era, window in enumerate(corpora.WINDOWS)
        for copy in range(2)
    ]
    table = split(audited(corpora.write(tmp_path / "c.jsonl", rows)), DESIGN.model_copy(update={"seed": seed}))
    wells = table[table.id.str.startswith("w")]
    assert HELD_OUT not in set(wells.group) and set(wells.groupby("window").group.nunique()) == {1}
    assert set(table[table.group == HELD_OUT].groupby("window").size()) == {2}
    assert set(table.groupby("window").group.nunique()) == {3}


def test_too_few_authors_is_refused(tmp_path):
    with pytest.raises(UserError, match="1918-1930 has 3 authors"):
        split(audited(corpora.write(tmp_path / "c.jsonl", corpora.books()[:-1])), DESIGN)


def test_fewer_passages_are_every_third_of_more(tmp_path):
    corpus = corpora.write(tmp_path / "c.jsonl", corpora.books()[:2])
    shelf = Shelf(corpus, audited(corpus), LATE)
    few, many = shelf.passages(4, 10), shelf.passages(12, 10)
    assert len(few) == 8 and few.text.tolist() == many.text[many.passage % 3 == 1].tolist()


def test_a_repeated_dose_holds_each_sentence_once_a_round_in_a_new_order():
    def blocks(repeats):
        return shuffled_blocks(list(map(str, range(12))), lambda text: list(map(int, text.split())), 4, repeats, 0)

    rounds = blocks(3).reshape(3, 12)
    assert (np.sort(rounds) == np.arange(12)).all() and len({tuple(each) for each in rounds}) == 3
    assert (blocks(1) == blocks(3)[:3]).all()


def test_quotas_are_as_equal_as_the_capacities_allow():
    rng = random.Random(0)
    for _ in range(200):
        capacities = [rng.randrange(30) for _ in range(rng.randrange(1, 7))]
        total = rng.randint(0, sum(capacities))
        shares = np.array(quotas(capacities, total))
        assert shares.sum() == total and (shares <= capacities).all()
        assert (shares[shares < capacities] >= shares.max() - 1).all()


def test_a_reading_is_balanced_has_no_repeats_and_refuses_a_changed_book(tmp_path):
    sizes = {"short": 32, "long": 320, "longer": 640}
    rows = [
        {"id": name, "year": 1890, "text": " ".join(str(1000 * number + place) for place in range(size))}
        for number, (name, size) in enumerate(sizes.items())
    ]
    shelf = Shelf(corpora.write(tmp_path / "c.jsonl", rows), audited(tmp_path / "c.jsonl"), LATE)

    def read(n_blocks):
        return shelf.blocks(lambda text: list(map(int, text.split())), n_blocks, 16, 0)

    blocks = read(12)
    assert np.bincount(blocks[:, 0] // 1000).tolist() == [2, 5, 5] and len(np.unique(blocks)) == blocks.size
    corpora.write(tmp_path / "c.jsonl", rows[::-1])
    assert np.array_equal(read(12), blocks)
    with pytest.raises(UserError, match="too few for 1,600"):
        read(100)
    corpora.write(tmp_path / "c.jsonl", [rows[0] | {"text": "1 2"}, *rows[1:]])
    with pytest.raises(UserError, match="short has changed"):
        read(12)


@pytest.mark.parametrize("windows", [["1901-1913", "1884-1896"], ["1884-1901", "1901-1913"], ["1884", "1901-1913"]])
def test_windows_must_be_ordered_and_apart(windows):
    with pytest.raises(UserError, match="windows"):
        Design.checked(**corpora.DESIGN | {"base": "none", "windows": windows})
