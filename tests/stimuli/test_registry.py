from pathlib import Path

import pytest

from helpers.errors import UserError
from helpers.stimuli.registry import model_spec


def test_a_model_folder_named_like_a_registry_model_is_not_passed_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gpt2").mkdir()
    Path("gpt2/scores.csv").touch()
    assert model_spec("gpt2").source == "openai-community/gpt2"
    Path("gpt2/config.json").touch()
    with pytest.raises(UserError, match=r"Write \./gpt2 for the folder"):
        model_spec("gpt2")
    assert Path(model_spec("./gpt2").source) == Path(model_spec(Path("gpt2")).source) == Path("gpt2")


def test_an_entry_may_be_named_after_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("data", "mine"):
        Path(folder).mkdir()
    Path("mine/config.json").touch()
    Path("data/models.yml").write_text("version: 1\nmodels:\n  mine: {source: mine, label: Mine}\n")
    assert model_spec("mine").title == "Mine"
