import pandas as pd
import pytest

from helpers.project import ORIGINAL
from helpers.stimuli.credit import credit

OURS = ORIGINAL / "data/probes/empty_chair.csv"


@pytest.mark.parametrize("folder", ["probes", "emotions"])
def test_the_books_texts_are_credited_to_a_model(folder):
    files = [path for path in (ORIGINAL / "data" / folder).iterdir() if path.suffix in (".csv", ".jsonl")]
    missed = [path.name for path in files if "model-written" not in credit(path)]
    assert files and not missed, "Add their `sha256sum` lines to src/helpers/stimuli/model_written.sha256."


def test_an_edited_copy_or_a_table_is_not(tmp_path):
    copy = tmp_path / OURS.name
    copy.write_bytes(OURS.read_bytes().replace(b"\n", b"\r\n"))
    assert "model-written" in credit(copy)
    copy.write_bytes(OURS.read_bytes().replace(b"son", b"daughter"))
    assert credit(copy) == "From empty_chair.csv." and credit(pd.DataFrame()) == "Your own wording."


def test_the_pilot_keeps_the_credit_for_its_opening():
    openings = pd.read_csv(OURS).opening
    assert "is the pilot study's" in credit(OURS, openings)
    assert credit(OURS, openings[~openings.str.contains("son died before")]) == "The book's own wording, model-written."
