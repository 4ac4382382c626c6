"""Peak resident memory while a 3 GB float32 checkpoint in talkie's format loads to bfloat16 on a CPU.

Run as `python scripts/load_memory.py`. Writing and loading each have a fresh process, so neither sees the other's peak.
"""

import os
import resource
import runpy
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

TINY = Path(__file__).resolve().parents[1] / "tests" / "tiny.py"
SHAPE = {
    "num_hidden_layers": 12,
    "hidden_size": 2048,
    "num_attention_heads": 16,
    "intermediate_size": 5504,
    "vocab_size": 32768,
}


def write(folder: Path) -> None:
    make = runpy.run_path(str(TINY))["make"]
    make("talkie", folder / "small")
    make("talkie", folder / "large", **SHAPE)


def peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(folder: Path) -> None:
    from helpers.models.loading import load
    from helpers.stimuli.registry import model_spec

    load(model_spec(folder / "small").changed(dtype="bfloat16"))  # brings in every library, for the baseline
    baseline = peak()
    model = load(model_spec(folder / "large").changed(dtype="bfloat16"))
    figures = {
        "checkpoint on disk": (folder / "large" / "final.ckpt").stat().st_size,
        "weights in bfloat16": model.net.get_memory_footprint(),
        "peak before loading": baseline,
        "peak after loading": peak(),
        "rise": peak() - baseline,
    }
    for name, size in figures.items():
        print(f"{name:<22}{size / 1e9:.2f} GB")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"EMPTY_CHAIR_RESULTS": folder, "CUDA_VISIBLE_DEVICES": ""}
        for step in (write, measure):
            with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
                process.submit(step, Path(folder)).result()


if __name__ == "__main__":
    main()
