"""Tiny random-weight checkpoints, each in its maker's own format, built with no network."""

import base64
import json
import pickle
from functools import cache
from pathlib import Path

import tiktoken
import tokenizers
import torch
import transformers

ARCHITECTURES = ("gpt2", "llama", "qwen3", "gpt_neox", "talkie", "nanochat", "gpt1900")
VOCABULARY = 512
END = "<|endoftext|>"

SHAPE = {"num_hidden_layers": 4, "hidden_size": 32, "num_attention_heads": 4, "max_position_embeddings": 512}
GROUPED = {"intermediate_size": 64, "num_key_value_heads": 2}
EXTRAS = {"gpt2": {}, "gpt_neox": {"intermediate_size": 64}, "qwen3": GROUPED | {"head_dim": 8}}

TEXT = """The carrier left the town at seven in the morning, and it was dark before he had crossed the moor.
She said that there would be no letter this week, for the roads were under water and the bridge had not been mended.
When they came to the house, the old man was sitting by the fire with his daughter, who would not look at them.
I think that you should have told me what happened, because nobody else could know how much we were feeling it.
He was happy, then sad, then afraid, then angry, then calm; but all of these things passed, as everything does.
Their children walked through the fields toward the station, talking about the weather, the harvest and the war.
It is a question which every nation must answer: whether progress and duty are one thing, or something different.
A ship from London brought machines, paper, books and other goods, and after some years people thought little of it."""


def make(architecture: str, folder: Path, seed: int = 0, **config) -> Path:
    """Write a checkpoint into `folder` and return it. `config` overrides fields, under transformers' names.

    gpt1900 also takes its maker's `window_pattern`. talkie's format has no place for a context length.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    settings = SHAPE | {"vocab_size": VOCABULARY} | EXTRAS.get(architecture, GROUPED) | config
    write = {"talkie": _talkie, "nanochat": _nanochat, "gpt1900": _nanochat}.get(architecture, _transformers)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        write(architecture, folder, settings)
    return folder


def talkie_weights(depth: int, width: int, heads: int, inner: int, rows: int) -> dict[str, torch.Tensor]:
    weights = {"embed.weight": torch.randn(rows, width), "lm_head": _matrix(rows, width), "lm_head_gain.w_g": _gain(1)}
    for layer in range(depth):
        block = {f"attn.attn_{part}.weight": _matrix(width, width) for part in ("query", "key", "value", "resid")}
        block |= {f"mlp.mlp_{part}.weight": _matrix(inner, width) for part in ("gate", "linear")}
        block |= {"mlp.mlp_resid.weight": _matrix(width, inner), "attn.head_gain.head_g": _gain(heads)}
        block |= {"attn_gain.a_g": _gain(1) / 2, "mlp_gain.a_g": _gain(1) / 2, "embed_skip.a_g": _gain(1) / 5}
        weights |= {f"blocks.{layer}.{key}": value for key, value in block.items()}
    return weights


def _transformers(architecture, folder, settings):
    end = {"bos_token_id": VOCABULARY - 1, "eos_token_id": VOCABULARY - 1}
    net = transformers.AutoModelForCausalLM.from_config(
        transformers.AutoConfig.for_model(architecture, **end | settings)
    )
    for name, weight in net.named_parameters():
        if weight.ndim >= 2:
            weight.data = torch.randn_like(weight) * settings["hidden_size"] ** -0.5
        else:
            weight.data = torch.randn_like(weight) / 10 if name.endswith("bias") else _gain(len(weight))
    transformers.logging.disable_progress_bar()
    net.save_pretrained(folder)
    inner = tokenizers.Tokenizer.from_str(_trained())
    transformers.PreTrainedTokenizerFast(tokenizer_object=inner, bos_token=END, eos_token=END).save_pretrained(folder)


def _talkie(_architecture, folder, settings):
    sizes = ("num_hidden_layers", "hidden_size", "num_attention_heads", "intermediate_size", "vocab_size")
    weights = talkie_weights(*(settings[size] for size in sizes))
    torch.save({"model_state_dict": {f"_orig_mod.{key}": weights[key] for key in weights}}, folder / "final.ckpt")
    # Like the real vocabulary, this one holds more ranks than the model has rows.
    ranks = byte_ranks(_trained()) | {b" unused": VOCABULARY - 1, b" spare": VOCABULARY}
    (folder / "vocab.txt").write_text("".join(f"{base64.b64encode(key).decode()} {ranks[key]}\n" for key in ranks))


def _nanochat(architecture, folder, settings):
    depth, width, shared = settings["num_hidden_layers"], settings["hidden_size"], settings["num_key_value_heads"]
    narrow, rows = width // settings["num_attention_heads"] * shared, -(-settings["vocab_size"] // 64) * 64
    weights = {"transformer.wte.weight": torch.randn(rows, width), "lm_head.weight": _matrix(rows, width)}
    shapes = {"attn.c_q": (width, width), "attn.c_k": (narrow, width), "attn.c_v": (narrow, width)}
    shapes |= {"attn.c_proj": (width, width), "mlp.c_fc": (4 * width, width), "mlp.c_proj": (width, 4 * width)}
    for layer in range(depth):
        weights |= {f"transformer.h.{layer}.{key}.weight": _matrix(*shape) for key, shape in shapes.items()}
    meta = {
        "sequence_len": settings["max_position_embeddings"],
        "vocab_size": settings["vocab_size"],
        "n_layer": depth,
        "n_head": settings["num_attention_heads"],
        "n_kv_head": shared,
        "n_embd": width,
    }
    if architecture == "gpt1900":
        meta["window_pattern"] = settings.get("window_pattern", "SSSL")
        weights |= {"resid_lambdas": _gain(depth), "x0_lambdas": _gain(depth) / 5}
        for layer in range(depth - 1, -1, -2):
            weights[f"value_embeds.{layer}.weight"] = torch.randn(rows, narrow)
            weights[f"transformer.h.{layer}.attn.ve_gate.weight"] = _matrix(shared, 32)
    torch.save(weights, folder / "model_000100.pt")
    (folder / "meta_000100.json").write_text(json.dumps({"step": 100, "model_config": meta}))
    pattern = r" ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
    specials = {"<|bos|>": VOCABULARY - 1}
    encoding = tiktoken.Encoding(
        "tiny", pat_str=pattern, mergeable_ranks=byte_ranks(_trained()), special_tokens=specials
    )
    (folder / "tokenizer").mkdir(exist_ok=True)
    (folder / "tokenizer" / "tokenizer.pkl").write_bytes(pickle.dumps(encoding))


def _matrix(outputs, inputs):
    return torch.randn(outputs, inputs).mul_(inputs**-0.5)


def _gain(size):
    return 1 + torch.randn(size) / 10


@cache
def _trained() -> str:
    inner = tokenizers.Tokenizer(tokenizers.models.BPE())
    inner.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    inner.decoder = tokenizers.decoders.ByteLevel()
    alphabet = tokenizers.pre_tokenizers.ByteLevel.alphabet()
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=VOCABULARY - 1, initial_alphabet=alphabet, show_progress=False)
    inner.train_from_iterator([TEXT], trainer)
    inner.add_special_tokens([END])
    assert inner.get_vocab_size() == VOCABULARY
    return inner.to_str()


def byte_ranks(tokenizer_json: str) -> dict[bytes, int]:
    """A vocabulary as bytes. Byte-level BPE spells each unprintable byte as a character from 256 up."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable} | {chr(256 + index): byte for index, byte in enumerate(others)}
    vocabulary = json.loads(tokenizer_json)["model"]["vocab"]
    return {bytes(byte_of[character] for character in token): rank for token, rank in vocabulary.items()}
