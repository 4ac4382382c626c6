"""The scorer beside lm-eval and minicons, and on ten times the work."""

import threading
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import psutil

from benchmarks.timing import DEVICE, gpt2, stock_gpt2, timed, timed_with_flops
from helpers.probes.scoring import score
from helpers.project import root
from helpers.stimuli.addresses import addresses
from helpers.stimuli.corpus import passages
from helpers.stimuli.probes import read_probes
from helpers.stimuli.registry import model_spec

BATCH_SIZES = [4, 8, 16, 32]
Scorer = Callable[[pd.DataFrame, int], list[float]]


def workload() -> pd.DataFrame:
    """60 openings with 6 endings each: the reference workload, or a like one cut from the addresses."""
    path = root().parent / "shared" / "bench" / "scoring.csv"
    if path.is_file():
        return read_probes(path)
    texts = [text.split() for text in passages(addresses().text, 80)[:60]]
    rows = [
        (f"item{item}", " ".join(words[:25]), f"k{kind}", " ".join(words[25 + 9 * kind :][:9]))
        for item, words in enumerate(texts)
        for kind in range(6)
    ]
    return pd.DataFrame(rows, columns=["item", "opening", "kind", "ending"])


def peers() -> dict[str, Scorer]:
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM
    from minicons.scorer import IncrementalLMScorer
    from transformers import AutoTokenizer

    net, spec = stock_gpt2(), model_spec("gpt2")
    tokenizer = AutoTokenizer.from_pretrained(spec.source, revision=spec.revision)
    start, mini = tokenizer.bos_token, IncrementalLMScorer(net, DEVICE, tokenizer=tokenizer)

    def lm_eval(probes: pd.DataFrame, batch: int) -> list[float]:
        requests = [
            Instance("loglikelihood", {}, (start + row.opening, f" {row.ending}"), 0) for row in probes.itertuples()
        ]
        return [value for value, _ in HFLM(net, tokenizer=tokenizer, batch_size=batch).loglikelihood(requests, True)]

    def minicons(probes: pd.DataFrame, batch: int) -> list[float]:
        parts = [probes[first : first + batch] for first in range(0, len(probes), batch)]
        total = partial(mini.conditional_score, bos_token=True, reduction=lambda values: values.sum().item())
        return [value for part in parts for value in total(list(part.opening), list(part.ending))]

    return {"lm-eval": lm_eval, "minicons": minicons}


def beside_peers() -> pd.DataFrame:
    """Each peer's batch size is chosen on the first 64 endings. Ours is timed before and after each, and averaged."""
    model, probes = gpt2(), workload()
    score(model, probes.head(12))
    before, flops, ours = timed_with_flops(model, lambda: score(model, probes))
    rows, times = [], [before]
    for name, peer in peers().items():
        peer(probes.head(4), 4)
        best = min(BATCH_SIZES, key=lambda size: timed(partial(peer, probes.head(64), size))[0])
        seconds, theirs = timed(partial(peer, probes, best))
        gap = np.abs(np.array(theirs) / ours.n_bytes - ours.logprob_per_byte).max()
        rows.append({"scorer": f"{name}, batch {best}", "seconds": seconds, "largest gap per byte": gap})
        times.append(timed(lambda: score(model, probes))[0])
    seconds = np.mean(times)
    table = pd.DataFrame([{"scorer": "empty-chair", "seconds": seconds, "flops": flops}, *rows])
    return table.assign(
        endings_per_second=len(probes) / table.seconds, times_faster_peer=table.seconds[1:].min() / table.seconds
    )


def scaling() -> pd.DataFrame:
    """Time and peak resident memory. Each copy's openings start with another word, so that copies share no work."""
    model, probes, rows = gpt2(), workload(), []
    score(model, probes.head(12))
    for copies in (1, 10):
        many = pd.concat(probes.assign(family=str(copy), opening=f"{copy} " + probes.opening) for copy in range(copies))
        seconds, peak = _watched(partial(score, model, many))
        rows.append({"endings": len(many), "seconds": seconds, "peak GB": peak / 1e9})
    return pd.DataFrame(rows)


def _watched(work: Callable[[], object]) -> tuple[float, int]:
    sizes, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            sizes.append(psutil.Process().memory_info().rss)

    threading.Thread(target=watch).start()
    seconds, _ = timed(work)
    done.set()
    return seconds, max(sizes)
