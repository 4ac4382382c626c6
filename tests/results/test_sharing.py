"""What leaves the store holds no withheld text, and no result that is known to be wrong."""

from dataclasses import replace

import pandas as pd
import plain
import pytest

import helpers as ec
from helpers.files.writing import write_json
from helpers.lab.lab import Lab
from helpers.results.sharing import pack


@pytest.mark.parametrize(("first", "then"), [(2, 30), (30, 2), (30, 40), (4, 3)])
def test_a_withheld_sample_stays_withheld_at_any_length(checkpoint, first, then):
    name = str(checkpoint())
    assert ec.sample("They chose to", name, n_tokens=first, withhold="opening-1").text[0] == ""
    assert ec.sample("They chose to", name, n_tokens=then).withheld[0] == "by the author"
    assert ec.sample("They chose to", name, n_tokens=then, seed=1).text[0]


def test_a_sample_that_was_read_and_then_withheld_is_not_packed(checkpoint, tmp_path):
    lab, name = Lab(), str(checkpoint())
    written = ec.sample("They chose to", name, n_tokens=14)
    fitting = {"stories": plain.stories(), "neutral": pd.DataFrame({"text": map(plain.prose, range(4))})}
    ec.read_emotions(written, name, **fitting)
    for texts in (written, "The mill stood by the river."):
        ec.read_lens(texts, name, logit=True)
    ec.sample("They chose to", name, n_tokens=14, withhold="opening-1")
    pack(lab.store.folder, out := tmp_path / "packed")
    (grid,) = map(pd.read_parquet, out.glob("logit-lens-grids-*/table.parquet"))
    assert "mill" in "".join(grid.token)
    assert not any(isinstance(json["inputs"].get("texts"), list) for json in provenances(out))


def provenances(folder):
    return [pd.read_json(file).provenance for file in folder.glob("*/provenance.json")]


@pytest.mark.parametrize(("rope", "sound"), [("default", True), ("longrope", False)])
def test_an_old_result_of_a_misread_model_is_neither_served_nor_packed(tmp_path, rope, sound):
    lab, carried = Lab(), Lab()
    write_json(config := tmp_path / "base/config.json", {"rope_scaling": {"rope_type": rope}})
    spec = lab.spec(str(config.parent))
    lab.store.table("depth", lab.subject(spec).key, lambda: pd.DataFrame({"depth": [1]}))
    assert pack(lab.store.folder, tmp_path / "packed") == (sound, not sound)
    config.unlink()
    config.parent.rmdir()
    carried.store = replace(carried.store, stored_only=True)
    if sound:
        assert carried.depth(spec) == 1
    else:
        with pytest.raises(ec.UserError, match="No stored depth"):
            carried.depth(spec)
