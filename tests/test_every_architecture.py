"""Every instrument on every architecture, against a plain forward or backward pass."""

import numpy as np
import plain
import pytest
import tiny
import torch

from helpers.config.profiles import Training
from helpers.lens.jacobian import jacobians
from helpers.models.loading import load
from helpers.models.residuals import each_residual
from helpers.probes.sampling import sample
from helpers.probes.scoring import score
from helpers.stimuli.profiles import Sampling
from helpers.stimuli.registry import ModelSpec
from helpers.training.lora import train

pytestmark = pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)


@pytest.fixture
def model(tiny_model, architecture):
    return tiny_model(architecture)


def test_scoring(model, probes):
    expected = [plain.logprob(model, row.opening, row.ending) for row in probes.itertuples()]
    assert model.packs
    assert list(score(model, probes).logprob) == pytest.approx(expected, abs=1e-3)


def test_sampling_with_a_cache_and_left_padding(model, probes):
    openings = probes.drop_duplicates("item")
    for row in sample(model, openings, Sampling(n_tokens=6, top_k=1)).itertuples():
        tokens = model.encode(row.opening)
        for _ in range(6):
            tokens.append(int(model.net(model.tensor(tokens), use_cache=False).logits[0, -1].argmax()))
        assert row.opening + row.text.replace("\x1e", "") == model.tokenizer.decode(
            [token for token in tokens if token not in model.tokenizer.boundaries]
        )


def test_the_last_layer_is_the_blocks_output_before_the_final_norm(model):
    rows = [model.encode(plain.prose(0, 20)), model.encode("It was")]
    for row, states in zip(rows, each_residual(model, rows, [1, 3], "test"), strict=True):
        assert torch.allclose(model.unembed(states[1]), model.net(model.tensor(row)).logits[0], atol=1e-3)
        assert not torch.allclose(states[1], model.final_norm(states[1]), atol=0.05)


def test_the_lens(model):
    ids = model.encode(plain.prose(1))[:24]
    for layer, found in zip([0, 2], jacobians(model, ids, [0, 2]), strict=True):
        expected = plain.jacobian(model, ids, layer)
        assert (found - expected).norm() / expected.norm() < 1e-4


def test_lora_training(model, checkpoint, architecture, probes, tmp_path):
    before = score(model, probes).logprob
    settings = Training(rank=4, epochs=8, batch=5, learning_rate=0.02)
    train(model, list(probes.opening + " " + probes.ending), settings, tmp_path / "adapter", tmp_path / "state")
    spec = ModelSpec(name="t", source=str(checkpoint(architecture)), adapter=str(tmp_path / "adapter"), dtype="float32")
    assert score(load(spec), probes).logprob.sum() > before.sum() + 5
    assert np.allclose(score(model, probes).logprob, before, atol=1e-5)


@pytest.mark.parametrize("precision", [{"dtype": "bfloat16"}, {"dtype": "float32", "four_bit": True}])
def test_the_lens_and_training_at_low_precision(model, checkpoint, architecture, precision, tmp_path):
    if "four_bit" in precision:
        pytest.importorskip("bitsandbytes")
    spec = ModelSpec(name="t", source=str(checkpoint(architecture)), **precision)
    train(
        load(spec), ["It was dark."], Training(rank=2, epochs=1, learning_rate=1e-6), tmp_path / "a", tmp_path / "state"
    )
    ids = model.encode(plain.prose(1))[:19]
    found, exact = jacobians(load(spec.changed(adapter=str(tmp_path / "a"))), ids, [2]), jacobians(model, ids, [2])
    assert (found - exact).norm() / exact.norm() < (0.6 if "four_bit" in precision else 0.15)
