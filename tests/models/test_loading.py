import json
import pickle
import zipfile

import pytest
import tiktoken
import tiny
import torch
from safetensors.torch import load_file, save_file

from helpers.errors import UserError
from helpers.models.checkpoints import Checkpoint
from helpers.models.checks import check

COMMIT = "0" * 40


def logits(model):
    return model.net(torch.arange(20, device=model.device)[None]).logits


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_random_weights_pass_every_check_but_prose(architecture, opened, written):
    model = opened(written(architecture))
    assert list(check(model).query("not passed").check) == ["loss on plain prose"]
    assert (len(model.blocks), model.width) == (4, 32)
    assert model.tokenizer.start == ([] if architecture == "talkie" else [511])
    assert model.encode("The man") == model.tokenizer.start + model.tokenizer.encode("The man")
    assert model.tokenizer.boundaries == {511}
    assert 511 not in model.tokenizer.encode("<|endoftext|><|bos|>")


@pytest.mark.parametrize("architecture", ["llama", "talkie", "gpt1900"])
def test_four_bit_is_near_full_precision_and_has_gradients(architecture, opened, written):
    bitsandbytes = pytest.importorskip("bitsandbytes")
    folder = written(architecture, hidden_size=64)
    full, small = opened(folder), opened(folder, four_bit=True)
    projections = [layer for layer in small.blocks[0].mlp.children() if isinstance(layer, torch.nn.Linear)]
    assert {type(layer) for layer in projections} == {bitsandbytes.nn.Linear4bit}
    assert 0 < (logits(small) - logits(full)).norm() / logits(full).norm() < 0.5
    small.net.get_input_embeddings().requires_grad_()
    logits(small).sum().backward()
    assert small.net.get_input_embeddings().weight.grad.any()


def test_a_tokenizer_that_adds_its_own_start_token_gives_one(opened, written):
    folder = written("llama")
    edit_json(
        folder / "tokenizer.json",
        post_processor={"type": "BertProcessing", "sep": [tiny.END, 511], "cls": [tiny.END, 511]},
    )
    assert opened(folder).encode("The man").count(511) == 1


def test_the_start_token_can_be_set_or_removed(opened, written):
    assert opened(written("talkie"), start_token=tiny.END).tokenizer.start == [511]
    assert opened(written("gpt2"), start_token="").tokenizer.start == []
    with pytest.raises(UserError, match="no special token '<s>'"):
        opened(written("gpt2"), start_token="<s>")


def test_an_oversized_tokenizer_is_refused_with_both_sizes(opened, written):
    with pytest.raises(UserError, match=r"512 tokens.*448 rows"):
        opened(written("nanochat", vocab_size=448))
    with pytest.raises(UserError, match=r"65536 tokens.*512 rows"):
        opened(written("gpt2"), tokenizer=str(written("talkie")))


def test_a_tokenizer_can_come_from_elsewhere(opened, written):
    model = opened(written("talkie"), tokenizer=str(written("gpt2")))
    assert model.tokenizer.start == [511]
    assert model.identity != opened(written("talkie")).identity


def test_talkie_loads_to_bfloat16_and_refuses_float16(opened, written):
    assert {weight.dtype for weight in opened(written("talkie"), dtype="bfloat16").net.parameters()} == {torch.bfloat16}
    with pytest.raises(UserError, match="overflows in float16"):
        opened(written("talkie"), dtype="float16")


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"smear_gate.weight": torch.ones(1, 24)}, "also holds smear_gate"),
        ({"x0_lambdas": None}, "lacks x0_lambdas"),
        ({"transformer.h.3.attn.ve_gate.weight": torch.ones(2, 12)}, r"\(2, 12\), not \(2, 32\)"),
        ({"lm_head.weight": torch.full((512, 32), torch.nan)}, "not finite"),
    ],
)
def test_unknown_variants_and_broken_weights_are_refused(change, fault, opened, written):
    path = written("gpt1900") / "model_000100.pt"
    torch.save({key: value for key, value in (torch.load(path) | change).items() if value is not None}, path)
    with pytest.raises(UserError, match=fault):
        opened(path.parent)


def test_an_unknown_meta_field_is_refused(opened, written):
    meta = written("nanochat") / "meta_000100.json"
    edit_json(meta, model_config=json.loads(meta.read_text())["model_config"] | {"rope_base": 5})
    with pytest.raises(UserError, match="rope_base"):
        opened(meta.parent)


def test_missing_or_misshapen_weights_are_never_made_up(opened, written):
    path = written("llama") / "model.safetensors"
    save_file({key: value.clone() for key, value in load_file(path).items() if "2.mlp.up" not in key}, path)
    with pytest.raises(UserError, match=r"lacks 1 of .*up_proj"):
        opened(path.parent)
    edit_json(written("llama") / "config.json", intermediate_size=96)
    with pytest.raises(UserError, match="lacks 12 of"):
        opened(path.parent)


def test_bin_weights_load_but_cannot_run_code(opened, written, trap):
    folder = written("llama")
    before = logits(opened(folder))
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    torch.testing.assert_close(logits(opened(folder)), before)
    torch.save({"lm_head.weight": trap}, folder / "pytorch_model.bin")
    with pytest.raises(UserError, match="more than tensors"):
        opened(folder)


@pytest.mark.parametrize(("architecture", "file"), [("talkie", "final.ckpt"), ("nanochat", "model_000100.pt")])
def test_a_checkpoint_cannot_run_code(architecture, file, opened, written, trap):
    folder = written(architecture)
    torch.save({"model": trap}, folder / file)
    with pytest.raises(UserError, match="more than tensors"):
        opened(folder)


def test_a_tokenizer_pickle_cannot_run_code_or_download(opened, written, trap, monkeypatch):
    monkeypatch.setattr(tiktoken.registry, "get_encoding", pytest.fail)
    folder = written("nanochat")
    by_name = b"\x80\x02ctiktoken.core\nEncoding\n)\x81Vgpt2\nb."
    for content in (pickle.dumps(trap), by_name, pickle.dumps({}), b""):
        (folder / "tokenizer" / "tokenizer.pkl").write_bytes(content)
        with pytest.raises(UserError, match="is refused"):
            opened(folder)


@pytest.mark.parametrize(
    ("architecture", "file"),
    [("talkie", "final.ckpt"), ("talkie", "vocab.txt"), ("gpt2", "model.safetensors"), ("gpt2", "config.json")],
)
def test_a_cut_file_is_named(architecture, file, opened, written):
    path = written(architecture) / file
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(UserError, match=file):
        opened(path.parent)


def test_views_of_one_storage_are_read_rightly(tmp_path):
    flat = torch.arange(100.0)
    saved = {"slice": flat[10:22].view(3, 4), "turned": flat[40:70].view(5, 6).t(), "half": flat.bfloat16()[3:9]}
    torch.save(saved, tmp_path / "views.pt")
    checkpoint = Checkpoint(tmp_path / "views.pt")
    torch.testing.assert_close({key: checkpoint.read(key) for key in saved}, saved)


def test_a_checkpoint_zipped_again_is_not_misread(opened, written):
    path = written("talkie") / "final.ckpt"
    with zipfile.ZipFile(path) as archive:
        records = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in records.items():
            archive.writestr(name, content)
    with pytest.raises(UserError, match="altered"):
        opened(path.parent)


def test_remote_code_needs_leave_and_a_commit(opened, written, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.syspath_prepend(tmp_path / "modules")
    folder, ran = written("llama"), tmp_path / "ran"
    (folder / "port.py").write_text(
        f"import transformers\nopen({str(ran)!r}, 'w').close()\n"
        "class Config(transformers.LlamaConfig):\n    model_type = 'port'\n"
        "class Net(transformers.LlamaForCausalLM):\n    config_class = Config\n"
    )
    classes = {"AutoConfig": "port.Config", "AutoModelForCausalLM": "port.Net"}
    edit_json(folder / "config.json", model_type="port", auto_map=classes | {"AutoConfig": "a/b--port.Config"})
    with pytest.raises(UserError, match="another repository"):
        opened(folder, allow_remote_code=True, revision=COMMIT)
    edit_json(folder / "config.json", auto_map=classes)
    for fields in ({}, {"revision": COMMIT}, {"allow_remote_code": True, "revision": "main"}):
        with pytest.raises(UserError, match="allow_remote_code"):
            opened(folder, **fields)
    assert not ran.exists()
    assert not opened(folder, allow_remote_code=True, revision=COMMIT).packs
    assert ran.exists()


def test_a_borrowed_tokenizers_code_needs_its_own_commit(opened, written):
    other = written("gpt2")
    edit_json(other / "tokenizer_config.json", tokenizer_class="Own", auto_map={"AutoTokenizer": ["own.Own", None]})
    with pytest.raises(UserError, match="tokenizer_revision"):
        opened(written("llama"), tokenizer=str(other), allow_remote_code=True, revision=COMMIT)
