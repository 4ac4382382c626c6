"""Every kind of model scores as transformers scores it, one text at a time, or is refused with the reason."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import tiny
import torch
import transformers

from helpers.errors import UserError
from helpers.models.architectures import BATCHABLE, PACKABLE
from helpers.models.loading import load
from helpers.models.logprobs import Continuation, batch_logprobs, token_logprobs
from helpers.models.residuals import each_residual, residuals
from helpers.probes.sampling import sample
from helpers.probes.scoring import score
from helpers.stimuli.profiles import Sampling
from helpers.stimuli.registry import model_spec

TEXTS = [Continuation((511, 5, first), tuple(range(9, last))) for first in (6, 7) for last in (11, 22, 23, 50)]
LONGROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [2.0, 4.0, 16.0, 32.0]}
SETTINGS = {
    "gptj": {"rotary_dim": 4},
    "opt": {"ffn_dim": 64, "word_embed_proj_dim": 32},
    "granite": {"logits_scaling": 4.0},
    "gemma2": {"sliding_window": 8, "final_logit_softcapping": 2.0},
    "gemma3_text": {"sliding_window": 8},
    "qwen3_moe": {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16},
}
KINDS = {name: (name, SETTINGS.get(name, {})) for name in sorted(BATCHABLE - PACKABLE - {"gemma3"})} | {
    "longrope": ("phi3", {"original_max_position_embeddings": 16, "rope_parameters": LONGROPE}),
    "dynamic rope": ("llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0}}),
    "yarn": ("qwen2", {"rope_parameters": {"rope_type": "yarn", "factor": 2.0}}),
    "window": ("mistral", {"sliding_window": 8}),
    "ignored settings": ("llama", {"logit_scale": 3.0, "final_logit_softcapping": 2.0}),
    "recurrent": ("rwkv", {}),
}


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("kind", KINDS)
def test_a_text_reads_the_same_in_any_company(kind, opened, written):
    architecture, settings = KINDS[kind]
    folder = written(architecture, pad_token_id=None, head_dim=8, **settings)
    model, net = opened(folder), transformers.AutoModelForCausalLM.from_pretrained(folder).requires_grad_(False)
    rows = [context + tokens for context, tokens in TEXTS]
    logits = [net(torch.tensor([row])).logits[0] for row in rows]
    wanted = [each.log_softmax(-1)[range(2, len(row) - 1), row[3:]] for each, row in zip(logits, rows, strict=True)]
    np.testing.assert_allclose(np.concatenate(token_logprobs(model, TEXTS)), torch.cat(wanted), atol=2e-4)
    np.testing.assert_allclose(batch_logprobs(model, TEXTS).cpu(), torch.cat(wanted), atol=2e-4)
    for states, each in zip(each_residual(model, rows, [3], "Reading"), logits, strict=True):
        np.testing.assert_allclose(model.unembed(states[0]).cpu(), each, atol=2e-4)
    openings = pd.DataFrame({"item": ["a", "b"], "opening": ["It was", tiny.TEXT[:90]]})
    together, alone = (sample(model, some, Sampling(n_tokens=5)).text[0] for some in (openings, openings[:1]))
    assert together == alone


def test_sizes_and_blocks_are_the_language_models_in_a_nested_config(opened, written):
    folder = written("llama")
    text = tiny.SHAPE | tiny.GROUPED | {"vocab_size": 512, "head_dim": 8, "max_position_embeddings": 80}
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 4}
    config = transformers.Gemma3Config(text_config=text, vision_config=vision | {"image_size": 32})
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    model = opened(folder)
    assert (model.width, model.context) == (32, 80)
    ids = model.tensor([1, 2, 3])
    torch.testing.assert_close(model.unembed(residuals(model, ids, [3])[3]), model.net(ids).logits)


def test_a_head_of_several_layers_scores_but_is_not_read_as_words(opened, written):
    model = opened(written("roberta", is_decoder=True))
    assert model.context == 510
    assert len(token_logprobs(model, [Continuation((5,), (6,) * 509)])[0]) == 509
    with pytest.raises(UserError, match="cannot be read as words"):
        model.logits(torch.ones(32))


@pytest.mark.parametrize(
    ("architecture", "changes", "reason"),
    [
        ("roberta", {"architectures": ["RobertaForMaskedLM"]}, "masked language model: it sees the future"),
        ("roberta", {}, "sees the future"),
        ("llama", {"is_causal": False}, "sees the future"),
        ("llama", {"model_type": "bart", "is_encoder_decoder": True}, "encoder-decoder"),
        ("llama", {"hidden_size": "wide"}, "hidden_size"),
    ],
)
def test_other_models_are_refused_with_the_reason(architecture, changes, reason, opened, written):
    folder = written(architecture)
    edit(folder / "config.json", **changes)
    with pytest.raises(UserError, match=reason):
        opened(folder)


def test_a_spare_token_matters_only_to_a_text_that_uses_it(opened, written):
    folder = written("llama")
    before = opened(folder).encode("The <image> man")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["<image>"], special_tokens=True)
    tokenizer.add_tokens(["zebra"])
    tokenizer.save_pretrained(folder)
    model = opened(folder)
    assert model.encode("The <image> man") == before
    with pytest.raises(UserError, match="no row for 'zebra'.*514 tokens.*512 rows"):
        model.encode("A zebra")
    with pytest.raises(UserError, match="514 tokens.*512 rows"):
        opened(folder, start_token="<image>")


@pytest.mark.parametrize(
    ("case", "wanted"),
    [
        ("tied-head-adapter", [-8.153, -33.160, -30.095]),
        ("modules-to-save", [-165.240, -98.108, -175.653]),
        ("added-tokens", [-160.314, -102.427, -173.265]),
        ("spare-target-names", [-145.288, -99.221, -175.451]),
        ("gemma3-spare-token", [-150.228, -102.650, -173.911]),
        ("longrope-batch", [-149.259, -97.852, -170.214, -240.446]),
    ],
)
def test_the_reference_cases(case, wanted, shared):
    folder = shared / "cases" / "models" / case
    probes = next(path for place in (folder, *folder.parents) if (path := place / "probes.csv").is_file())
    adapter = str(folder / "adapter") if (folder / "adapter").is_dir() else None
    spec = model_spec(folder / "model" if (folder / "model").is_dir() else "distilgpt2")
    model = load(spec.changed(adapter=adapter, dtype="float32"))
    assert list(score(model, pd.read_csv(probes)).logprob) == pytest.approx(wanted, abs=0.01)


def test_the_warning_of_a_kernel_that_we_never_use_is_dropped():
    program = """import logging, helpers.models
for message in ("Failed to load CPU gemm_4bit_forward", "Something else"):
    logging.getLogger("bitsandbytes.backends.cpu.ops").warning(message)"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr == "Something else\n"
