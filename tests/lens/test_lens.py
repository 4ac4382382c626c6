import os
from dataclasses import replace

import numpy as np
import pandas as pd
import plain
import pytest
import torch

from helpers.errors import UserError
from helpers.lens import fitting, jacobian
from helpers.lens.jacobian import jacobians
from helpers.lens.lens import import_lens, merge, read_lens
from helpers.lens.reading import top_tokens, word_ranks
from helpers.models.loading import load
from helpers.stimuli.registry import ModelSpec

TEXTS = [plain.prose(seed, 30) for seed in range(4)]


def fitted(model, path, texts=TEXTS, layers=(0, 2), **options):
    fitting.fit(model, texts, layers, path, **{"max_tokens": 22} | options)
    return read_lens(path)


@pytest.mark.slow
def test_gpt2_matches_the_reference_implementation(shared, gpt2):
    reference = np.load(shared / "lens/gpt2_one_prompt.npz")
    found = jacobians(gpt2, reference["input_ids"].tolist(), reference["layers"].tolist()).numpy()
    for matrix, rows, norm in zip(found, reference["jacobian_rows"], reference["frobenius"], strict=True):
        assert np.linalg.norm(matrix[reference["rows"]] - rows) / np.linalg.norm(rows) < 1e-3
        assert np.linalg.norm(matrix) == pytest.approx(norm, rel=1e-3)


def test_a_toy_models_known_jacobian_is_exact(checkpoint):
    """Each block is x ↦ x + A x with small whole numbers in A, so J is a product of (I + A)s."""

    class Block(torch.nn.Module):
        def __init__(self, step):
            super().__init__()
            self.step = step

        def forward(self, x, *_, **__):
            return x @ self.step.T.to(x)

    model = load(ModelSpec(name="toy", source=str(checkpoint()), dtype="float32"))
    steps = torch.eye(32) + torch.randint(-1, 2, (4, 32, 32), generator=torch.Generator().manual_seed(0))
    for layer, step in enumerate(steps):
        model.blocks[layer] = Block(step)
    found = jacobians(model, list(range(21)), [0, 2])
    assert torch.equal(found[0], steps[3] @ steps[2] @ steps[1])
    assert torch.equal(found[1], steps[3])


def test_a_model_that_cannot_take_the_fast_path_is_still_right(tiny_model):
    model = tiny_model("mistral", sliding_window=4)
    ids = model.encode(TEXTS[0])[:22]
    assert torch.allclose(jacobians(model, ids, [1])[0], plain.jacobian(model, ids, 1), atol=1e-4)


def test_a_lens_is_the_mean_over_prompts_and_the_start_token_counts(model, tmp_path):
    each = torch.stack([jacobians(model, model.encode(text)[:22], [0, 2]) for text in TEXTS])
    lens = fitted(model, tmp_path / "lens", [*TEXTS, TEXTS[0], "Too short."])
    assert lens.about.n_prompts == 4
    assert torch.allclose(lens.matrices[2], each[:, 1].mean(0), atol=1e-5)
    error = (each[:, 0].var(0).sum() / 4).sqrt() / each[:, 0].mean(0).norm()
    assert lens.convergence().relative_error[0] == pytest.approx(float(error), rel=1e-3)


def test_shards_merge_into_the_whole(model, tmp_path):
    shards = [fitted(model, tmp_path / "a", TEXTS[:1]), fitted(model, tmp_path / "b", TEXTS[1:])]
    whole, merged = fitted(model, tmp_path / "whole"), merge(shards)
    assert torch.allclose(merged.matrices[0], whole.matrices[0], atol=1e-5)
    pd.testing.assert_frame_equal(merged.convergence(), whole.convergence(), rtol=1e-3)
    with pytest.raises(UserError, match="share a prompt"):
        merge([whole, shards[0]])
    with pytest.raises(UserError, match="same model"):
        merge([shards[0], fitted(model, tmp_path / "c", TEXTS[1:], [1])])


def test_a_stopped_fit_resumes_without_repeating_a_prompt(model, tmp_path, monkeypatch):
    calls = []

    def stopping(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return jacobians(*arguments)

    whole = fitted(model, tmp_path / "whole")
    monkeypatch.setattr(fitting, "jacobians", stopping)
    with pytest.raises(KeyboardInterrupt):
        fitted(model, tmp_path / "lens")
    assert read_lens(tmp_path / "lens").about.n_prompts == 2
    assert torch.equal(fitted(model, tmp_path / "lens").matrices[0], whole.matrices[0])
    assert len(calls) == 5


def test_a_fit_is_not_resumed_with_anything_else(model, tiny_model, tmp_path):
    path = tmp_path / "lens"
    fitted(model, path, TEXTS[:1])
    before = path.read_bytes()
    for other, texts, layers, cause in [
        (tiny_model(seed=1), TEXTS[:1], [0, 2], "another model"),
        (model, TEXTS[1:2], [0, 2], "other texts"),
        (model, TEXTS[:1], [1], "other layers"),
    ]:
        with pytest.raises(UserError, match=cause):
            fitted(other, path, texts, layers)
    assert path.read_bytes() == before


def test_fitting_stops_at_the_tolerance(model, tmp_path):
    texts = [plain.prose(seed, 30) for seed in range(12)]
    assert fitted(model, tmp_path / "lens", texts, [2], tolerance=10).about.n_prompts == fitting.FEWEST_TO_CONVERGE


@pytest.mark.parametrize(("layers", "cause"), [([3], "target"), ([9], "layers 0 to 3")])
def test_impossible_layers_are_named(model, tmp_path, layers, cause):
    with pytest.raises(UserError, match=cause):
        fitted(model, tmp_path / "lens", layers=layers)


def test_a_reference_lens_is_read_and_nothing_in_one_is_run(model, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    matrix = torch.randn(32, 32).half()
    torch.save({"J": {1: matrix}, "n_prompts": 7, "source_layers": [1], "d_model": 32}, tmp_path / "good.pt")
    import_lens(tmp_path / "good.pt", model).save(tmp_path / "lens")
    assert torch.equal(read_lens(tmp_path / "lens").matrices[1], matrix.float())
    torch.save({"J": Trap()}, tmp_path / "bad.pt")
    with pytest.raises(UserError, match="Nothing in it was run"):
        import_lens(tmp_path / "bad.pt", model)
    assert not (tmp_path / "sprung").exists()


def test_reading(model, tiny_model, tmp_path):
    lens, text = (
        fitted(model, tmp_path / "lens", TEXTS[:1]),
        pd.DataFrame({"entity_id": ["x"], "carrier": ["It was dark"]}),
    )
    grid = top_tokens(model, lens, text)
    hidden = model.net(model.tensor(model.encode("It was dark")), output_hidden_states=True).hidden_states[3][0, -1]
    logits = model.net.lm_head(model.net.transformer.ln_f(lens.matrices[2].to(hidden) @ hidden))
    assert grid.top.iloc[-1] == [model.tokenizer.decode([token]) for token in logits.topk(20).indices.tolist()]
    assert "".join(grid[grid.layer == 0].token) == "It was dark"

    tenfold = replace(lens, matrices={layer: 10 * matrix for layer, matrix in lens.matrices.items()})
    assert list(top_tokens(model, tenfold, text).top) == list(grid.top)
    word = next(token for token in grid.top.iloc[-1] if token.startswith(" ") and token.strip().isalpha())
    ranks = word_ranks(model, lens, pd.DataFrame({"prompt": ["It was dark"], "word": [word.strip()]}))
    assert ranks["rank"].iloc[-1] == 1 + min(top.index(word) for top in grid[grid.layer == 2].top if word in top)
    with pytest.raises(UserError, match="another model"):
        top_tokens(tiny_model(seed=1), lens, text)


@pytest.mark.parametrize(
    ("architecture", "config"),
    [("gpt2", {"scale_attn_by_inverse_layer_idx": True, "activation_function": "relu"}), ("llama", {}), ("talkie", {})],
)
@pytest.mark.parametrize("at_once", [0, 2**27])
def test_rows_together_or_in_batches_are_what_plain_autograd_gives(
    tiny_model, monkeypatch, architecture, config, at_once
):
    monkeypatch.setattr(jacobian, "AT_ONCE", at_once)
    monkeypatch.setattr("helpers.models.fast.kernels.MIN_WEIGHTS", 1)
    model = tiny_model(architecture, **config)
    ids = model.encode(TEXTS[0])[:24]
    expected = plain.jacobian(model, ids, 0)
    assert torch.allclose(jacobians(model, ids, [2, 0])[1], expected, atol=1e-4)
    assert 0 < (jacobians(model, ids, [0], rounded=True)[0] - expected).norm() / expected.norm() < 0.1


def test_a_rounded_lens_says_so_and_is_not_continued_as_an_exact_one(model, tmp_path, monkeypatch):
    monkeypatch.setattr("helpers.models.fast.rounding.pays", lambda _: True)
    assert fitted(model, tmp_path / "lens", TEXTS[:1]).about.rounded
    assert not fitted(model, tmp_path / "exact", TEXTS[:1], exact=True).about.rounded
    with pytest.raises(UserError, match="rounded products"):
        fitted(model, tmp_path / "lens", TEXTS[:1], exact=True)
