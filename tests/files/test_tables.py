import csv
import json
import lzma

import openpyxl
import pandas as pd
import pytest
import yaml

from helpers.errors import UserError
from helpers.files import tables
from helpers.stimuli.emotions import read_carriers, read_stories
from helpers.stimuli.probes import read_probes

HEADER = ["item", "opening", "kind", "ending"]
ROWS = [["007", "He said, “no”; and", "NA", "None"], ["007", "He said, “no”; and", "no", '"ſo"\nit =ended']]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)


def workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["My probes"], [], HEADER, *ROWS]:
        sheet.append(row)
    book.save(path)


WRITERS = {
    "plain.csv": lambda path: delimited(path, [HEADER, *ROWS]),
    "excel.CSV": lambda path: delimited(path, [HEADER, *ROWS], "utf-8-sig", delimiter=";", quoting=csv.QUOTE_ALL),
    "titled.csv": lambda path: delimited(
        path, [["Probes, 1913"], [], [" Item", "OPENING ", "Kind", "Ending", ""], ROWS[0], [""] * 4, ROWS[1]]
    ),
    "tabs.tsv": lambda path: delimited(path, [HEADER, *ROWS], delimiter="\t"),
    "book.xlsx": workbook,
    "list.yaml": lambda path: path.write_text(yaml.safe_dump(RECORDS).replace("'007'", "007").replace("'no'", "no")),
    "lines.jsonl": lambda path: path.write_text("\r\n\r\n".join(map(json.dumps, RECORDS)), encoding="utf-8-sig"),
    "lines.jsonl.xz": lambda path: path.write_bytes(lzma.compress("\n".join(map(json.dumps, RECORDS)).encode())),
    "table.parquet": lambda path: pd.DataFrame(RECORDS).to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_words(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert read_probes(tmp_path / name)[HEADER].to_numpy().tolist() == ROWS


HEAD = b"item,opening,kind,ending\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.csv", HEAD + b"a,It was,k,caf\xe9\n", "row 2: not UTF-8"),
        ("p.csv", HEAD + b"a,It was,k,x\n\na,It was,k,y\n", "row 4: this item already has an ending"),
        ("p.csv", HEAD + b"a,It was,k,x\na,It is,l,y\n", "row 3: this item already has a different opening"),
        ("p.csv", HEAD + b"a,It was,k, \n", "row 2: the ending is empty"),
        ("p.csv", HEAD + b"a,It was,k,dark, and cold\n", "row 2: more cells than columns"),
        ("p.csv", HEAD + b'a,It was,k,"dark\na,It was,l,cold\n', "row 2: a quotation mark"),
        ("p.csv", HEAD + b'a,It was,k,"Dark" he said\n', "row 2: a quotation mark"),
        ("p.csv", b"item,opening,kind,ending,Ending\na,b,c,d,e\n", "same name"),
        ("p.csv", b"item,opening,ending\na,b,c\n", "names the columns item, opening, kind, ending"),
        ("p.csv", HEAD, "no rows"),
        ("p.xlsx", HEAD, "damaged"),
        ("p.parquet", HEAD, "damaged"),
        ("p.jsonl", b'{"item": "a"}\n{oops', "row 2: not JSON"),
        ("p.jsonl", b'{"item": "a"}', "no column 'opening'"),
        ("p.yaml", b"[" * 5000, "nested more than"),
        ("p.yaml", b"a: b", "list of rows"),
        ("p.docx", HEAD, "unknown kind of file"),
    ],
)
def test_a_bad_file_gets_its_name_row_and_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read_probes(tmp_path / name)


@pytest.mark.parametrize(("limit", "message"), [("MAX_BYTES", "MB"), ("MAX_ROWS", "rows")])
def test_limits(tmp_path, monkeypatch, limit, message):
    WRITERS["plain.csv"](tmp_path / "p.csv")
    monkeypatch.setattr(tables, limit, 1)
    with pytest.raises(UserError, match=f"more than .* {message}"):
        read_probes(tmp_path / "p.csv")


@pytest.mark.parametrize("column", ["text", "story"])
def test_both_public_story_layouts(tmp_path, column):
    pd.DataFrame({"emotion": ["Sad"], "topic": ["sea"], column: ["Once."]}).to_parquet(tmp_path / "s.parquet")
    assert read_stories(tmp_path / "s.parquet").to_numpy().tolist() == [["sad", "sea", "Once."]]


def test_carriers_take_a_list_of_expected_emotions_and_refuse_an_unknown_class(tmp_path):
    row = {
        "entity": "Verdun",
        "entity_class": "charged",
        "carrier": "Verdun is a town.",
        "expected_emotions": ["sad", "worn out"],
    }
    (tmp_path / "c.jsonl").write_text(json.dumps(row))
    assert read_carriers(tmp_path / "c.jsonl").expected_emotions[0] == "sad; worn out"
    (tmp_path / "c.jsonl").write_text(json.dumps(row | {"entity_class": "grim"}))
    with pytest.raises(UserError, match="row 1: the entity_class"):
        read_carriers(tmp_path / "c.jsonl")
