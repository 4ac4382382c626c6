"""Every kind of adapter scores as PEFT scores it, or is refused with the reason."""

import shutil

import numpy as np
import peft
import pytest
import torch
from peft import LoraConfig
from transformers import AutoModelForCausalLM

from helpers.config.profiles import Training
from helpers.errors import UserError
from helpers.files.digests import digest, file_digest
from helpers.models.identity import identity
from helpers.models.loading import load
from helpers.models.logprobs import Continuation, token_logprobs
from helpers.stimuli.registry import ModelSpec
from helpers.training import lora

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
TEXTS = [Continuation((511, 5, first), tuple(range(9, last))) for first in (6, 7) for last in (11, 30)]
Q = {"r": 2, "target_modules": ["q_proj", "down_proj"]}
C = {"r": 2, "target_modules": ["c_attn", "c_proj"]}
# Each is an architecture, an adapter, and whether it is merged. This GPT-2's head is tied, and this Llama's is not.
KINDS = {
    "rsLoRA": ("gpt2", LoraConfig(**C, use_rslora=True, rank_pattern={"c_proj": 3}), True),
    "DoRA": ("llama", LoraConfig(**Q, use_dora=True), True),
    "transposed DoRA": ("gpt2", LoraConfig(**C, use_dora=True, bias="all"), True),
    "PiSSA": ("llama", LoraConfig(**Q, init_lora_weights="pissa"), True),
    "biases": ("gpt2", LoraConfig(**C, bias="lora_only"), True),
    "spare targets": ("llama", LoraConfig(r=2, target_modules=["q_proj", "query_key_value"]), True),
    "IA3": ("gpt2", peft.IA3Config(task_type="CAUSAL_LM"), True),
    "untied head": ("llama", LoraConfig(r=2, target_modules=["lm_head"]), True),
    "tied head": ("gpt2", LoraConfig(r=2, target_modules=["lm_head"]), False),
    "tied embeddings": ("gpt2", LoraConfig(r=2, target_modules=["wte"]), False),
    "own bias": ("llama", LoraConfig(**Q, lora_bias=True), False),
    "whole layers": ("llama", LoraConfig(**Q, modules_to_save=["lm_head", "embed_tokens", "norm"]), False),
    "whole tied layer": ("gpt2", LoraConfig(**C, modules_to_save=["wte", "ln_f"]), False),
    "tokens": ("gpt2", LoraConfig(**C, trainable_token_indices=[5, 10]), False),
    "tokens alone": ("llama", peft.TrainableTokensConfig(token_indices=[5, 10]), False),
    "repeated layers": ("llama", LoraConfig(**Q, layer_replication=[(0, 3), (1, 4)]), False),
    "bare weights": ("llama", LoraConfig(r=2, target_modules=[], target_parameters=["q_proj.weight"]), False),
    "norms": ("llama", peft.LNTuningConfig(), False),
    "LoHa": ("llama", peft.LoHaConfig(**Q), False),
    "LoKr": ("llama", peft.LoKrConfig(**Q), False),
    "VeRA": ("llama", peft.VeraConfig(**Q), False),
    "OFT": ("llama", peft.OFTConfig(oft_block_size=4, target_modules=["q_proj"]), False),
    "AdaLoRA": ("llama", peft.AdaLoraConfig(target_modules=["q_proj"], total_step=9), False),
}


def save(net, config, folder):
    torch.manual_seed(0)
    wrapped = peft.get_peft_model(net, config)
    for weight in wrapped.parameters():
        if weight.requires_grad:
            weight.data += torch.randn_like(weight) / 10
    wrapped.save_pretrained(folder)
    return str(folder)


def fresh(folder):
    return AutoModelForCausalLM.from_pretrained(folder)


@torch.no_grad()
def theirs(net):
    rows = [net(input_ids=torch.tensor([context + tokens])).logits[0, 2:].log_softmax(-1) for context, tokens in TEXTS]
    return torch.cat([row[range(len(text.tokens)), text.tokens] for row, text in zip(rows, TEXTS, strict=True)])


def ours(model):
    return np.concatenate(token_logprobs(model, TEXTS))


@pytest.mark.parametrize("kind", KINDS)
def test_an_adapter_scores_as_in_peft(kind, checkpoint, opened, tmp_path):
    architecture, config, merged = KINDS[kind]
    base = checkpoint(architecture)
    adapter = save(fresh(base), config, tmp_path / "adapter")
    wanted, model = theirs(peft.PeftModel.from_pretrained(fresh(base), adapter)), opened(base, adapter=adapter)
    np.testing.assert_allclose(ours(model), wanted, atol=2e-4)
    assert not torch.allclose(theirs(fresh(base)), wanted, atol=0.01)
    assert hasattr(model.net, "peft_config") != merged


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        (peft.PromptTuningConfig(num_virtual_tokens=2, task_type="CAUSAL_LM"), "prompt adapter"),
        (LoraConfig(**Q, alora_invocation_tokens=[9, 10], task_type="CAUSAL_LM"), "switched on"),
        (LoraConfig(**Q, task_type="SEQ_CLS"), "adapter for SEQ_CLS"),
    ],
)
def test_other_adapters_are_refused_with_the_reason(config, reason, checkpoint, opened, tmp_path):
    with pytest.raises(UserError, match=reason):
        opened(checkpoint("llama"), adapter=save(fresh(checkpoint("llama")), config, tmp_path / "adapter"))


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 2e-4), ("float16", 0.05)])
def test_an_added_adapter_goes_on_top_of_the_models_own(dtype, tolerance, checkpoint, tmp_path):
    base = checkpoint()
    first = save(fresh(base), LoraConfig(**C), tmp_path / "first")
    second = save(fresh(base), LoraConfig(r=3, target_modules=["c_attn", "c_fc"]), tmp_path / "second")
    twin = ModelSpec(name="twin", source=str(base), adapter=first, dtype=dtype)
    merged = peft.PeftModel.from_pretrained(fresh(base), first).merge_and_unload()
    wanted = theirs(peft.PeftModel.from_pretrained(merged, second))
    np.testing.assert_allclose(ours(load(twin.with_adapter(second))), wanted, atol=tolerance)
    assert len(set(map(identity, (twin, twin.with_adapter(second), twin.changed(adapter=second))))) == 3
    with pytest.raises(UserError, match="already has"):
        load(twin.with_adapter(first))
    tied = save(fresh(base), LoraConfig(**C, modules_to_save=["wte"]), tmp_path / "tied")
    with pytest.raises(UserError, match="cannot go on top"):
        load(twin.changed(adapter=tied).with_adapter(second))


def test_an_adapter_among_the_weights_goes_on_once(written, opened, tmp_path):
    base = written("gpt2")
    shutil.copytree(save(fresh(base), LoraConfig(**C), tmp_path / "adapter"), base, dirs_exist_ok=True)
    for model in (opened(base), opened(base, adapter=str(base))):
        np.testing.assert_allclose(ours(model), theirs(fresh(base)), atol=2e-4)


def test_adapters_trained_on_a_twin_and_saved_in_its_folders_load(written, tmp_path):
    base = written("gpt2")
    spec = ModelSpec(name="tiny", source=str(base), dtype="float32")
    for folder in (base / "first", base / "first" / "runs" / "second"):
        model = load(spec)
        folder.parent.mkdir(exist_ok=True)
        lora.train(model, ["It was dark."], Training(rank=2, learning_rate=0.01), folder, tmp_path / folder.name)
        assert identity(spec) == model.identity
        spec = spec.with_adapter(folder)
        assert not np.allclose(ours(load(spec)), ours(model), atol=1e-3)
    with pytest.raises(UserError, match="another model"):
        load(spec.changed(earlier_adapters=()))

    for file in ("empty_chair.json", "adapter_config.json"):
        whole = (folder / file).read_bytes()
        for broken in (whole[:40], b"", b"{}", b"[]"):
            (folder / file).write_bytes(broken)
            with pytest.raises(UserError, match=file):
                load(spec)
        (folder / file).write_bytes(whole)


def test_a_model_with_one_adapter_keeps_the_identity_that_stored_results_know(tmp_path):
    (tmp_path / "step-1").mkdir()
    (tmp_path / "step-1/adapter_config.json").write_text("{}")
    adapter = digest({"step-1/adapter_config.json": file_digest(tmp_path / "step-1/adapter_config.json")})
    spec = ModelSpec(name="twin", source="maker/model", revision="c" * 40).with_adapter(tmp_path)
    assert identity(spec) == digest({"weights": "c" * 40, "adapter": adapter, "tokenizer": None, "start": None})
