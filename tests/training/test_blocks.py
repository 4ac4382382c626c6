import json
import warnings

import numpy as np
import pandas as pd
import plain
import pytest
import tiny
import torch
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM

from helpers.config.designs import LoraRecipe
from helpers.models.fast import modified
from helpers.models.fast.kernels import has_onednn
from helpers.models.fast.training import products_in
from helpers.models.loading import load
from helpers.probes.surprise import surprise
from helpers.stats.placing import by_book
from helpers.stimuli.registry import model_spec
from helpers.training import blocks, next_token
from helpers.training import checkpoint as saving
from helpers.training.adapting import ramp
from helpers.training.blocks import targets, train_adapter

COURSE = LoraRecipe(tokens=1, block=16, batch=2, learning_rate=0.01, rank=2, depth=0.5)
BLOCKS = np.random.default_rng(0).integers(0, 40, (12, 16))
x86 = pytest.mark.skipif(not has_onednn(), reason="x86 only")
on_cpu = pytest.mark.skipif(torch.cuda.is_available(), reason="float32 on a CPU")


@on_cpu
def test_a_twin_is_what_a_plain_peft_loop_gives(model, checkpoint, tmp_path):
    train_adapter(model, BLOCKS, COURSE, 3, tmp_path / "twin", tmp_path / "state")
    net = AutoModelForCausalLM.from_pretrained(checkpoint())
    torch.manual_seed(3)
    config = LoraConfig(
        r=2, lora_alpha=4, target_modules=["c_attn", "c_proj", "c_fc"], layers_to_transform=[2, 3], fan_in_fan_out=True
    )
    net = get_peft_model(net, config).eval()
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=0)
    for step, batch in enumerate(torch.tensor([[*model.tokenizer.start, *row] for row in BLOCKS]).split(2)):
        optimizer.param_groups[0]["lr"] = 0.01 * ramp(step, 6)
        optimizer.zero_grad()
        net(batch, labels=batch).loss.backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        optimizer.step()
    expected, found = get_peft_model_state_dict(net), load_file(tmp_path / "twin/adapter_model.safetensors")
    assert expected.keys() == found.keys()
    assert all(torch.allclose(found[key].float(), expected[key], atol=1e-3) for key in found)


def test_each_pass_reads_every_block_once_in_a_new_order(model, tmp_path, monkeypatch):
    read, backward = [], next_token.NextTokenLoss.backward

    def watched(self, rows, *rest):
        read.extend(rows[:, -COURSE.block :].tolist())
        return backward(self, rows, *rest)

    monkeypatch.setattr(next_token.NextTokenLoss, "backward", watched)
    train_adapter(model, BLOCKS, COURSE.model_copy(update={"passes": 3}), 0, tmp_path / "twin", tmp_path / "state")
    first, second, third = np.reshape(read, (3, *BLOCKS.shape)).tolist()
    assert first == BLOCKS.tolist() and first != second != third and sorted(first) == sorted(second) == sorted(third)


@on_cpu
@pytest.mark.parametrize("precision", ["bfloat16", pytest.param("int8", marks=x86)])
@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_every_architecture_learns_when_rounded_and_is_left_as_it_was(
    tiny_model, architecture, precision, tmp_path, monkeypatch
):
    monkeypatch.setattr(blocks, "NARROWEST", 0)
    monkeypatch.setattr(next_token, "FLOPS_WORTH_COMPILING", 0)
    monkeypatch.setattr(next_token, "compiled", lambda function: lambda *args, **named: function(*args, **named))
    for module in (blocks, next_token):
        monkeypatch.setattr(module, "fastest_precision", lambda _: precision)
    model = tiny_model(architecture)
    state = modified.state(model), model.config._attn_implementation
    before = plain.logprob(model, "It was", "dark")
    recipe = COURSE.model_copy(update={"candidates": 128, "learning_rate": 0.03})
    train_adapter(model, np.tile(BLOCKS[:2], (8, 1)), recipe, 0, tmp_path / "twin", tmp_path / "state")
    losses = json.loads((tmp_path / "twin/empty_chair.json").read_text())["losses"]
    assert losses[-1] < losses[0] - 0.2 and plain.logprob(model, "It was", "dark") == before
    assert (modified.state(model), model.config._attn_implementation) == state
    assert {name.split(".")[2] for name in targets(model, COURSE)} == {"2", "3"}


@on_cpu
@pytest.mark.parametrize("architecture", ["gpt2", "llama"])  # with a head that is tied to the embeddings, and without
def test_a_twin_with_an_adapted_head_loads_as_peft_loads_it(tiny_model, checkpoint, architecture, tmp_path):
    recipe, rows = COURSE.model_copy(update={"head": True, "muon": True}), torch.from_numpy(BLOCKS)
    train_adapter(tiny_model(architecture), BLOCKS, recipe, 0, tmp_path / "twin", tmp_path / "state")
    assert load_file(tmp_path / "twin/adapter_model.safetensors")["base_model.model.lm_head.lora_B.weight"].any()
    ours = load(model_spec(checkpoint(architecture)).with_adapter(tmp_path / "twin")).net
    with warnings.catch_warnings(action="ignore"):
        base = AutoModelForCausalLM.from_pretrained(checkpoint(architecture))
        theirs = PeftModel.from_pretrained(base, tmp_path / "twin")
    assert torch.allclose(ours(rows).logits, theirs(rows).logits, atol=1e-4)


@on_cpu
@x86
def test_eight_bit_outputs_and_gradients_are_near_the_exact_ones(model):
    tokens = torch.from_numpy(BLOCKS)
    direction = torch.randn(12, 16, 32, generator=torch.Generator().manual_seed(0))

    def both():
        inputs = model.net.get_input_embeddings()(tokens).requires_grad_()
        output = model.net.base_model(inputs_embeds=inputs).last_hidden_state
        return output, *torch.autograd.grad(output, inputs, direction)

    exact = both()
    with products_in("int8", model.blocks):
        errors = [
            float(((ours - theirs).norm() / theirs.norm()).detach()) for ours, theirs in zip(both(), exact, strict=True)
        ]
    assert all(1e-4 < error < 0.08 for error in errors)


@on_cpu
@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_the_loss_is_the_models_own_and_a_sampled_softmax_comes_near_it(tiny_model, architecture):
    model, rows = tiny_model(architecture), torch.from_numpy(BLOCKS[:3])
    weight = next(model.blocks[-1].parameters()).requires_grad_()
    wanted = torch.nn.functional.cross_entropy(model.net(rows[:, :-1]).logits.transpose(1, 2), rows[:, 1:])
    with next_token.next_token_loss(model, blocks._shares(model, rows), 0) as loss:
        assert loss.backward(rows, "float32", None, 0) == pytest.approx(wanted.item(), abs=1e-4)
        assert torch.allclose(weight.grad, torch.autograd.grad(wanted, weight)[0], atol=1e-4)
        sampled = [loss.backward(rows, "float32", 200, seed) for seed in range(20)]
    weight.requires_grad_(False).grad = None
    assert np.mean(sampled) == pytest.approx(wanted.item(), abs=0.1) and np.std(sampled) > 0


@on_cpu
def test_a_stopped_twin_resumes_to_the_same_weights(model, tmp_path, monkeypatch):
    recipe = COURSE.model_copy(update={"muon": True, "candidates": 64})
    train_adapter(model, BLOCKS, recipe, 0, tmp_path / "whole", tmp_path / "unused")
    save = saving.Checkpoint.save_now_and_then

    def stopping(self, losses):
        save(self, losses)
        if len(losses) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(saving, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(saving.Checkpoint, "save_now_and_then", stopping)
    with pytest.raises(KeyboardInterrupt):
        train_adapter(model, BLOCKS, recipe, 0, tmp_path / "twin", tmp_path / "state")
    train_adapter(model, BLOCKS, recipe, 0, tmp_path / "twin", tmp_path / "state")
    assert len({(tmp_path / name / "adapter_model.safetensors").read_bytes() for name in ("twin", "whole")}) == 1


@torch.no_grad()
def test_a_passage_longer_than_the_context_has_each_token_scored_once(model, monkeypatch):
    text = "It was dark on the moor, and the carrier had not come with the letter."
    tokens, given = model.encode(text), len(model.encode("It"))
    monkeypatch.setattr(type(model), "context", 8)
    nats = 0.0
    for place in range(given, len(tokens)):
        row = model.tensor(tokens[max(place // 4 - 1, 0) * 4 : place])
        nats -= model.net(row).logits[0, -1].log_softmax(-1)[tokens[place]].item()
    found = surprise(model, pd.DataFrame({"text": [text]}))
    assert len(tokens) > 12 and found.bits.tolist() == pytest.approx([nats / np.log(2)], rel=1e-4)


def test_surprise_is_bits_per_byte_after_the_first_word(model):
    texts = pd.DataFrame({"id": "b", "text": ["It was dark.", "The café shut.", "Alone"]})
    nats = -plain.logprob(model, "It", "was dark.") - plain.logprob(model, "The", "café shut.")
    found = by_book(surprise(model, texts.assign(passage=range(3))))
    assert found.bits_per_byte.tolist() == pytest.approx([nats / np.log(2) / (10 + 12)], rel=1e-4)
