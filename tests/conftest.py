from functools import cache
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(autouse=True)
def own_results(tmp_path, monkeypatch):
    """No test reads or writes the checkout's result store, or adds to the samples that it withholds."""
    monkeypatch.setenv("EMPTY_CHAIR_RESULTS", str(tmp_path / "results"))
    monkeypatch.setattr("helpers.stimuli.screen.PACKAGED", ROOT)


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return folder


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """The folder of a tiny random-weight checkpoint, written once."""
    import tiny

    return cache(lambda name="gpt2", **config: tiny.make(name, tmp_path_factory.mktemp(name), **config))


@pytest.fixture(scope="session")
def tiny_model(checkpoint):
    """A tiny model in float32, loaded once. A test must leave it as it was."""
    from helpers.models.loading import load
    from helpers.stimuli.registry import ModelSpec

    @cache
    def loaded(name="gpt2", **config):
        return load(ModelSpec(name=name, source=str(checkpoint(name, **config)), dtype="float32"))

    return loaded


@pytest.fixture
def model(tiny_model):
    return tiny_model()


@pytest.fixture(scope="session")
def gpt2():
    from helpers.models.loading import load
    from helpers.stimuli.registry import model_spec

    return load(model_spec("gpt2").changed(dtype="float32"))


@pytest.fixture
def probes():
    rows = [
        ("ferry", "The ferry did not come, and they thought it", "omen", "a sign from the river."),
        ("ferry", "The ferry did not come, and they thought it", "fog", "a matter of fog."),
        ("ferry", "The ferry did not come, and they thought it", "odd", "odd"),
        ("clock", "The clock stopped, and", "mend", "nobody would mend it."),
        ("clock", "The clock stopped, and", "sell", "they sold it with the house."),
    ]
    return pd.DataFrame(rows, columns=["item", "opening", "kind", "ending"])
