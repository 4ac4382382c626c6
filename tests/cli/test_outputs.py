"""Every command that writes replaces its own output, and nothing else."""

import shutil
from pathlib import Path

import pandas as pd
import plain
import pytest
import torch
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from helpers.cli import unmarked
from helpers.cli.main import run
from helpers.files.outputs import MARK
from helpers.files.writing import write_json
from helpers.results.arrays import save_arrays


@pytest.fixture
def commands(tmp_path, monkeypatch, checkpoint, model, probes):
    monkeypatch.chdir(tmp_path)
    probes.to_csv("probes.csv", index=False)
    plain.stories().to_csv("stories.csv", index=False)
    pd.DataFrame({"text": [plain.prose(seed) for seed in range(2)]}).to_csv("texts.csv", index=False)
    torch.save({"J": {1: torch.eye(model.width)}, "n_prompts": 3}, "theirs.pt")
    chosen = f"--model {checkpoint()} --dtype float32"
    fit = f"lens fit {chosen} --texts texts.csv --layers 1 --max-tokens 20"
    assert run(f"{fit} --out shard".split()) == 0
    return {
        "score": f"score probes.csv {chosen}",
        "emotions fit": f"emotions fit {chosen} --stories stories.csv --neutral texts.csv",
        "emotions train": f"emotions train {chosen} --documents texts.csv --rank 1 --epochs 1",
        "emotions export": "emotions export",
        "lens fit": fit,
        "lens merge": "lens merge shard",
        "lens import": f"lens import theirs.pt {chosen}",
        "sweep": f"sweep probes.csv --models {checkpoint()}",
    }


def everything():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def test_no_command_replaces_what_is_not_its_own(commands, checkpoint):
    shutil.copytree(checkpoint(), "model")
    Path("mine.csv").write_text("name,age\nAda,36\n")
    before = everything()
    for name, command in commands.items():
        for out in ["mine.csv", "model", "model/model.safetensors", "texts.csv", *["shard"] * (name != "lens fit")]:
            assert run([*command.split(), "--out", out]) == 1, (name, out)
    assert everything() == before


@pytest.mark.parametrize("name", ["score", "emotions fit", "emotions train", "lens fit", "lens merge", "lens import"])
def test_a_command_runs_again_over_its_output_marked_or_not_until_that_is_edited(commands, name):
    command = [*commands[name].split(), "--out", "out.csv"]
    assert run(command) == run(command) == 0
    for mark in Path().rglob(f"*{MARK}"):
        mark.unlink()
    assert run(command) == 0
    if name == "score":
        pd.read_csv("out.csv").head(3).to_csv("out.csv", index=False)
    else:
        file = "out.csv/adapter_model.safetensors" if name == "emotions train" else "out.csv"
        with safe_open(file, "numpy") as saved:
            metadata = saved.metadata()
        save_file({key: array + 1 for key, array in load_file(file).items()}, file, metadata)
    before = everything()
    assert run(command) == 1 and everything() == before


@pytest.mark.parametrize("change", [{"note": "mine"}, {"logprob": -1.0}, {"rank": 1}, {"model": list("abcde")}])
def test_edited_scores_are_not_ours_even_without_a_mark(commands, change):
    assert run([*commands["score"].split(), "--out", "out.csv"]) == 0
    pd.read_csv("out.csv").assign(**change).to_csv("copy.csv", index=False)
    assert unmarked.scores(Path("out.csv")) and not unmarked.scores(Path("copy.csv"))


def test_an_export_is_known_by_its_own_files(tmp_path):
    (tmp_path / "rows.jsonl").touch()
    (tmp_path / "notes.txt").touch()
    assert not unmarked.export(tmp_path)
    write_json(tmp_path / "about.json", {"version": 1, "arms": {}, "judges": {}})
    assert {file.name for file in unmarked.export(tmp_path)} == {"rows.jsonl", "about.json"}


def test_a_probe_within_a_stored_result_is_no_commands_output(tmp_path):
    save_arrays(
        file := tmp_path / "probe.safetensors", "emotion probe", {"centre": torch.ones(2).numpy()}, {"layer": 1}
    )
    assert unmarked.probe(file)
    write_json(tmp_path / "provenance.json", {})
    assert not unmarked.probe(file)
