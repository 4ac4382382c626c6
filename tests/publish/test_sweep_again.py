"""A sweep over an earlier one. The cells run in this process, to save starting kernels."""

from pathlib import Path

import pandas as pd
import pytest

from helpers.errors import UserError
from helpers.publish import sweep as sweeping


@pytest.fixture
def sweep(tmp_path, monkeypatch, checkpoint, probes):
    def run_here(notebook, _name, parameters):
        exec(notebook.cells[-1].source, dict(parameters))
        return notebook

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sweeping, "run_notebook", run_here)
    probes.assign(rank="7", model="human", origin="norming", probes="set 1").to_csv("a.csv", index=False)
    probes.to_csv("b.csv", index=False)
    tiny = str(checkpoint())
    return lambda *files, model=tiny: sweeping.sweep([model], files, Path("out"))


def held():
    return {file: file.read_bytes() for file in Path("out").rglob("*") if file.is_file()}


def test_the_users_columns_survive_beside_ours(sweep):
    sweep("a.csv")
    scores = pd.read_csv("out/scores.csv")
    own = scores[["own_rank", "own_model", "own_origin", "own_probes"]].drop_duplicates()
    assert own.values.tolist() == [[7, "human", "norming", "set 1"]]
    assert sorted(scores["rank"]) == [1, 1, 2, 2, 3] and {*scores.probes, *scores.origin} == {"a.csv", "computed"}


def test_a_mistyped_sweep_leaves_the_one_before_it(sweep):
    sweep("a.csv", "b.csv")
    Path("out/notes.txt").write_text("mine")
    before = held()
    for files, model in [(["a.csv"], {"model": "gtp2"}), (["aa.csv"], {}), (["a.csv", "bb.csv"], {})]:
        with pytest.raises(UserError, match="left as it was"):
            sweep(*files, **model)
    assert held() == before
    assert sweep("a.csv", "b.csv", "absent.csv").error.astype(bool).tolist() == [False, False, True]
    sweep("b.csv")
    assert set(pd.read_csv("out/scores.csv").probes) == {"b.csv"} and len(list(Path("out/notebooks").iterdir())) == 1
    assert Path("out/notes.txt").read_text() == "mine"
    pd.read_csv("out/scores.csv").assign(checked="yes").to_csv("out/scores.csv", index=False)
    with pytest.raises(UserError, match="has changed"):
        sweep("b.csv")
