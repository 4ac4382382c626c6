"""Train a small transformer from random weights.

The network is transformers' own NanoChat: rotary positions, normalised queries and keys, squared ReLU, capped logits.
Muon trains the blocks, and AdamW the embeddings and the head. Most of a run is a draft, on short rows and with the
cheapest arithmetic that the machine has. The last part reads whole contexts with the exact loss.
"""

import math
import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
import torch
from tokenizers import Regex, normalizers
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import NanoChatConfig, NanoChatForCausalLM, PreTrainedTokenizerFast

from helpers.config.pretraining import Pretraining
from helpers.corpus.cleaning import PLAIN
from helpers.errors import UserError
from helpers.files.digests import digest
from helpers.models import parallel
from helpers.models.fast.training import fastest_precision
from helpers.models.model import Finish, Model
from helpers.models.tokenizers import from_transformers
from helpers.training.checkpoint import Checkpoint
from helpers.training.muon import Muon
from helpers.training.next_token import next_token_loss

METHOD = 2
START = "<|endoftext|>"

MATRIX_RATE, EMBEDDING_RATE, HEAD_RATE = 0.012, 0.2, 0.006
WEIGHT_DECAY = 0.1
WARM_UP_STEPS, COOL_DOWN = 10, 0.7
DRAFT, DRAFT_ROW, DRAFT_VOCABULARY = 0.85, 128, 2048
LOGIT_CAP = 15.0
REPORTS, REPORT_ROWS, TEST_ROW = 20, 64, 128

Step = dict[str, float]


def new_tokenizer(texts: Iterable[str], size: int) -> Any:
    """Byte-level BPE. It reads curly quotes as straight ones, and any break between paragraphs as one newline."""
    inner = tokenizers.ByteLevelBPETokenizer()
    folds = [normalizers.Replace(chr(mark), str(plain or "")) for mark, plain in PLAIN.items()]
    inner.normalizer = normalizers.Sequence([*folds, normalizers.Replace(Regex(r"[\r\n]+"), "\n")])
    inner.train_from_iterator(texts, size, show_progress=False, special_tokens=[START])
    inner.post_processor = tokenizers.processors.TemplateProcessing(f"{START} $A", special_tokens=[(START, 0)])
    return PreTrainedTokenizerFast(tokenizer_object=inner._tokenizer, bos_token=START, eos_token=START)


def new_network(plan: Pretraining, vocabulary: int) -> Any:
    """Every block starts as the identity, and every token as equally likely."""
    heads = plan.width // (64 if plan.width % 64 == 0 else 32)
    config = NanoChatConfig(
        vocab_size=vocabulary,
        hidden_size=plan.width,
        intermediate_size=4 * plan.width,
        num_hidden_layers=plan.layers,
        num_attention_heads=heads,
        num_key_value_heads=heads,
        max_position_embeddings=plan.context,
        final_logit_softcapping=LOGIT_CAP,
        tie_word_embeddings=False,
        bos_token_id=0,
        eos_token_id=0,
        pad_token_id=None,
    )
    with torch.random.fork_rng():
        torch.manual_seed(plan.seed)
        net = NanoChatForCausalLM(config)
        for name, weight in net.named_parameters():
            if any(output in name for output in ("o_proj", "fc2", "lm_head")):
                torch.nn.init.zeros_(weight)
            else:
                torch.nn.init.normal_(weight, std=1 if "embed_tokens" in name else plan.width**-0.5)
    return net


def pretrain(
    tokenizer: Any,
    reading: np.ndarray,
    plan: Pretraining,
    checkpoint: Path,
    unread: np.ndarray | None = None,
    report: Callable[[Step], None] = lambda _: None,
) -> tuple[Any, list[Step]]:
    """Train on the tokens of `reading`, and return the network with a record of each step.

    A step's record has `done` (a share of the budget), `tokens`, `seconds` and `loss`. Twenty times in a run it also
    has `bits_per_byte` on the tokens of `unread`, and goes to `report`. A stopped run resumes from `checkpoint`.
    """
    if len(reading) < 2 * plan.context:
        raise UserError(f"There are {len(reading):,} tokens to read, and training needs {2 * plan.context:,}.")
    device = parallel.state().device
    net = new_network(plan, len(tokenizer)).to(device)
    model = Model("the new model", "", net, from_transformers(tokenizer), Finish(cap=LOGIT_CAP))
    muon = Muon(net.model.layers.parameters(), MATRIX_RATE, WEIGHT_DECAY)
    ends = [(net.model.embed_tokens, EMBEDDING_RATE), (net.lm_head, HEAD_RATE)]
    groups = [{"params": part.weight, "lr": rate * (320 / plan.width) ** 0.5} for part, rate in ends]
    adam = torch.optim.AdamW(groups, betas=(0.8, 0.98), eps=1e-10, weight_decay=0, fused=True)
    peaks = [group["lr"] for group in muon.param_groups + adam.param_groups]

    job = digest([METHOD, plan, sha256(reading.tobytes()).hexdigest()])
    saved = Checkpoint(checkpoint, job, dict(net.named_parameters()), [muon, adam])
    history: list[Step] = saved.restore()
    batches, precision = _batches(reading, plan), fastest_precision(device)
    counts = torch.from_numpy(np.bincount(reading, minlength=len(tokenizer)) + 1.0).float()
    flops = min(6 * net.num_parameters() * plan.tokens, 1e11 * 60 * (plan.minutes or math.inf))

    def gradient(step: int, draft: bool) -> float:
        rows, seed = batches(step).to(device), plan.seed << 32 | step
        if not draft:
            return losses.backward(_started(rows), "float32" if precision == "int8" else precision, None, seed)
        rows = rows if plan.context % DRAFT_ROW else rows.reshape(-1, DRAFT_ROW)
        return losses.backward(_started(rows), precision, DRAFT_VOCABULARY, seed)

    last = history[-1] if history else {"done": 0.0, "tokens": 0, "seconds": 0.0}
    with next_token_loss(model, counts, flops) as losses:
        while last["done"] < 1:
            started, step = time.monotonic(), len(history)
            loss = gradient(step, last["done"] < DRAFT)
            for group, peak in zip(muon.param_groups + adam.param_groups, peaks, strict=True):
                group["lr"] = peak * min((step + 1) / WARM_UP_STEPS, 1, (1 - last["done"]) / COOL_DOWN)
            muon.step()
            adam.step()

            tokens = last["tokens"] + plan.batch
            seconds = max(parallel.gathered([last["seconds"] + time.monotonic() - started]))
            done = min(max(tokens / plan.tokens, seconds / 60 / (plan.minutes or math.inf)), 1)
            now = {"done": done, "tokens": tokens, "seconds": round(seconds, 2), "loss": round(loss, 4)}
            if unread is not None and int(REPORTS * done) > int(REPORTS * last["done"]):
                now["bits_per_byte"] = bits_per_byte(model, unread, REPORT_ROWS * (8 if done == 1 else 1))
            history.append(last := now)
            report(now)
            saved.save_now_and_then(history)
    net.zero_grad()
    return net.eval(), history


@torch.no_grad()
@torch.compiler.set_stance("force_eager")
def bits_per_byte(model: Model, tokens: np.ndarray, n_rows: int) -> float:
    """On passages of 128 tokens, evenly spaced through `tokens`, each read from the start token."""
    length = min(TEST_ROW, model.context, len(tokens))
    firsts = np.unique(np.linspace(0, len(tokens) - length, n_rows).astype(int))
    rows = torch.from_numpy(tokens[firsts[:, None] + np.arange(length)].astype(np.int64)).to(model.device)
    nats = sum(
        cross_entropy(model.net(part[:, :-1], use_cache=False).logits.transpose(1, 2), part[:, 1:], reduction="sum")
        for part in _started(rows).split(4)
    )
    return round(float(nats) / math.log(2) / len(model.tokenizer.decode(rows.flatten().tolist()).encode()), 4)


def _started(rows: Tensor) -> Tensor:
    """Each row behind the start token, whose number is 0."""
    return torch.nn.functional.pad(rows, (1, 0))


def _batches(reading: np.ndarray, plan: Pretraining) -> Callable[[int], Tensor]:
    """A step's [row, token]. Each pass over the reading cuts it in new places, and takes the rows in a new order."""
    per_pass, per_step = len(reading) // plan.context - 1, plan.batch // plan.context

    @lru_cache(2)
    def starts(number: int) -> np.ndarray:
        draws = np.random.default_rng([plan.seed, number])
        return draws.permutation(per_pass) * plan.context + draws.integers(plan.context)

    def batch(step: int) -> Tensor:
        firsts = [starts(row // per_pass)[row % per_pass] for row in range(step * per_step, (step + 1) * per_step)]
        return torch.from_numpy(reading[np.array(firsts)[:, None] + np.arange(plan.context)].astype(np.int64))

    return batch
