"""Every command that writes replaces its own output, and nothing else."""

import shutil
from pathlib import Path

import pandas as pd
import plain
import pytest
import torch
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from helpers.cli.main import run
from helpers.files.outputs import MARK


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
def test_a_command_runs_again_over_its_output_until_that_is_edited_or_has_no_mark(commands, name):
    command = [*commands[name].split(), "--out", "out.csv"]
    assert run(command) == run(command) == 0
    marks = {mark: mark.read_bytes() for mark in Path().rglob(f"*{MARK}")}
    for mark in marks:
        mark.unlink()
    assert run(command) == (0 if name == "lens fit" else 1)  # a fit's mark is within it
    for mark, contents in marks.items():
        mark.write_bytes(contents)
    if name == "score":
        pd.read_csv("out.csv").head(3).to_csv("out.csv", index=False)
    else:
        file = "out.csv/adapter_model.safetensors" if name == "emotions train" else "out.csv"
        with safe_open(file, "numpy") as saved:
            metadata = saved.metadata()
        save_file({key: array + 1 for key, array in load_file(file).items()}, file, metadata)
    before = everything()
    assert run(command) == 1 and everything() == before
