import os

import pytest
import tiny

from helpers.models.loading import load
from helpers.stimuli.registry import ModelSpec


@pytest.fixture
def opened():
    """Load a folder in float32, whatever the machine's default."""
    return lambda source, **fields: load(
        ModelSpec(**{"name": "tiny", "source": str(source), "dtype": "float32"} | fields)
    )


@pytest.fixture
def written(tmp_path):
    return lambda architecture, **config: tiny.make(architecture, tmp_path / architecture, **config)


@pytest.fixture
def trap(tmp_path):
    """An object that makes a folder when it is unpickled. The test fails if that happens."""
    sprung = tmp_path / "sprung"

    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(sprung),)

    yield Trap()
    assert not sprung.exists()
