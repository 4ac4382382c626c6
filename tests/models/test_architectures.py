from pathlib import Path

import pandas as pd
import pytest
import torch
from accelerate import dispatch_model

from helpers.models.logprobs import Continuation, plain_logprobs, tree_logprobs
from helpers.models.residuals import residuals
from helpers.probes.scoring import score

CHECKPOINTS = Path(__file__).resolve().parents[3] / "shared" / "checkpoints"
OURS = ("talkie", "nanochat", "gpt1900")


def tokens(model, length, seed=0):
    return torch.randint(500, (1, length), generator=torch.Generator().manual_seed(seed)).to(model.device)


def close(found, wanted):
    torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-4)


@pytest.fixture(params=OURS)
def model(request, opened, written):
    """With a context of 32, GPT-1900's short window is 16, which these tests' texts exceed."""
    return opened(written(request.param, max_position_embeddings=32))


@pytest.mark.skipif(not CHECKPOINTS.is_dir(), reason="the makers' reference checkpoints (../shared) are absent")
@pytest.mark.parametrize("name", OURS)
def test_scores_equal_the_makers_own(name, opened):
    expected = pd.read_csv(CHECKPOINTS / "expected.csv").query("checkpoint == @name")
    scores = score(opened(CHECKPOINTS / name), expected[["family", "item", "opening", "kind", "ending"]])
    assert list(scores.n_tokens) == list(expected.n_tokens)
    assert list(scores.logprob_per_byte) == pytest.approx(list(expected.logprob_per_byte), abs=1e-3)


def test_the_last_block_unembeds_to_the_logits(model):
    ids = tokens(model, 9)
    close(model.unembed(residuals(model, ids, [3])[3]), model.net(ids).logits)


def test_a_tree_equals_plain_passes(model):
    context = tuple(tokens(model, 12)[0].tolist())
    texts = [Continuation(context, tuple(tokens(model, length, length)[0].tolist())) for length in (1, 15, 20)]
    assert model.packs
    close(tree_logprobs(model, texts), plain_logprobs(model, texts))


def test_a_cache_can_be_continued_by_many_tokens(model):
    ids = tokens(model, 30)
    cache = model.net.base_model(ids[:, :16], use_cache=True).cache
    close(model.net(ids[:, 16:], cache=cache).logits, model.net(ids).logits[:, 16:])


def test_generation_with_a_cache_and_left_padding_equals_plain_passes(model):
    ids = torch.cat([tokens(model, 20), tokens(model, 20, seed=1)])
    mask = torch.ones_like(ids)
    mask[1, :13] = 0
    output = model.net.generate(
        ids, attention_mask=mask, max_new_tokens=8, use_cache=True, return_dict_in_generate=True, output_logits=True
    )
    assert output.cache.get_seq_length() == 27
    for row, padding in enumerate((0, 13)):
        alone = model.net(output.sequences[row, None, padding:-1], use_cache=False).logits[0, -8:]
        close(torch.stack(output.logits)[:, row], alone)


def test_a_short_window_reaches_back_half_the_context(opened, written):
    model = opened(written("gpt1900", max_position_embeddings=16, window_pattern="S"))
    ids = tokens(model, 16)
    other = torch.cat([ids[:, :1] + 1, ids[:, 1:]], dim=1)
    moved = (residuals(model, ids, [0])[0] - residuals(model, other, [0])[0]).abs().amax(-1)[0] > 1e-6
    assert moved.tolist() == [True] * 9 + [False] * 7
    assert [block.attn.window for block in model.blocks] == [8, 8, 8, None]


def test_saving_and_loading_keeps_the_logits(model, opened, tmp_path):
    ids = tokens(model, 30)
    original = next(folder for folder in tmp_path.iterdir() if folder.name in OURS)
    model.net.save_pretrained(tmp_path / "saved")
    close(type(model.net).from_pretrained(tmp_path / "saved").to(model.device)(ids).logits, model.net(ids).logits)
    close(opened(tmp_path / "saved", tokenizer=str(original)).net(ids).logits, model.net(ids).logits)


def test_rows_that_only_pad_the_vocabulary_get_no_probability(opened, written):
    model = opened(written("gpt1900", vocab_size=520))
    assert model.net(tokens(model, 3)).logits.shape[-1] == 520


def test_gradient_checkpointing_keeps_the_gradients(model):
    net, ids = model.net.train().requires_grad_(), tokens(model, 20)
    plain = torch.autograd.grad(net(ids, labels=ids).loss, list(net.parameters()))
    net.activation_checkpointing_enable()
    close(torch.autograd.grad(net(ids, labels=ids).loss, list(net.parameters())), plain)


def test_accelerates_hooks_change_nothing(model):
    ids = tokens(model, 20)
    before = model.net.generate(ids, max_new_tokens=4)
    parts = ["model.embed_tokens", "model.norm", "lm_head", *(f"model.blocks.{layer}" for layer in range(4))]
    dispatch_model(model.net, dict.fromkeys(parts, model.device), skip_keys="cache", force_hooks=True)
    assert torch.equal(model.net.generate(ids, max_new_tokens=4), before)
