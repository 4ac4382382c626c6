"""Time and memory on a GPU, for a random-weight model of talkie's full shape in bfloat16."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
import torch

from benchmarks.timing import timed_with_flops
from helpers.config.profiles import Training
from helpers.errors import UserError
from helpers.lens.jacobian import SKIP, jacobians
from helpers.models.fast.kernels import speed_up
from helpers.models.model import Model
from helpers.models.talkie import TalkieConfig, TalkieForCausalLM
from helpers.models.tokenizers import Tokenizer
from helpers.probes.scoring import score
from helpers.stimuli.emotions import DOCUMENTS, read_texts
from helpers.stimuli.probes import read_probes
from helpers.training.lora import train

LAYERS = list(range(4, 37, 4))
N_TOKENS = 128


def random_talkie() -> Model:
    """Its tokenizer gives each word a token, so texts are a little shorter than talkie's own would make them."""
    words: dict[str, int] = {}

    def encode(text: str) -> list[int]:
        return [words.setdefault(word, len(words)) for word in text.split()]

    def decode(ids: Sequence[int]) -> str:
        names = list(words)
        return " ".join(names[index] for index in ids)

    with torch.device("cuda"):
        net = TalkieForCausalLM._from_config(TalkieConfig(), dtype=torch.bfloat16).eval().requires_grad_(False)
    speed_up(net)
    return Model("random talkie", "", net, Tokenizer(encode, decode, net.config.vocab_size, {}, None, frozenset()))


def run() -> pd.DataFrame:
    if not torch.cuda.is_available():
        raise UserError("The talkie benchmark needs a GPU with 40 GB of memory.")
    model, bank, documents = random_talkie(), read_probes("data/probes/bank.csv"), read_texts(DOCUMENTS)[:160]
    score(model, bank.head(72))
    per_block = sum(weight.numel() for weight in model.blocks[0].parameters())
    lens_flops = 2 * per_block * (len(model.blocks) - 1 - LAYERS[0]) * (N_TOKENS - SKIP - 1) * model.width

    def measured(name: str, work: Callable[[], object], flops: Callable[[int], int]) -> dict[str, object]:
        torch.cuda.reset_peak_memory_stats()
        seconds, forward, _ = timed_with_flops(model, work)
        return {
            "work": name,
            "seconds": seconds,
            "peak GB": torch.cuda.max_memory_allocated() / 1e9,
            "flops": flops(forward),
        }

    with tempfile.TemporaryDirectory() as scratch:
        settings, out = Training(rank=128, epochs=1, batch=8, learning_rate=1e-4), Path(scratch) / "adapter"
        rows = [
            measured(f"scoring {len(bank)} endings", lambda: score(model, bank), lambda forward: forward),
            measured(
                f"one lens prompt of {N_TOKENS} tokens",
                lambda: jacobians(model, range(N_TOKENS), LAYERS),
                lambda _: lens_flops,
            ),
            measured(
                f"rank-128 training on {len(documents)} documents",
                lambda: train(model, documents, settings, out, out.with_suffix(".state")),
                lambda forward: 2 * forward,
            ),
        ]
    return pd.DataFrame(rows)
