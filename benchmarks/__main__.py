"""python -m benchmarks [PART ...] runs the named parts, or all those that a CPU can."""

import sys

import torch

from benchmarks import (
    busy,
    corpus,
    dates,
    interfaces,
    lens,
    precision,
    pretraining,
    scoring,
    talkie_shape,
    teaching,
    training,
    writing,
)
from benchmarks.timing import matrix_rate
from helpers.results.store import hardware

PARTS = {
    "scoring": scoring.beside_peers,
    "bank": scoring.crossed_bank,
    "twins": scoring.twins,
    "command": interfaces.command,
    "notebook": interfaces.notebook,
    "corpus": corpus.beside_a_scan,
    "dates": dates.coverage,
    "scaling": scoring.scaling,
    "report": writing.report,
    "sampling": writing.sampling,
    "busy": busy.shares,
    "lens": lens.beside_reference,
    "lens-quality": lens.quality,
    "training": training.beside_peft,
    "teaching": teaching.invented_names,
    "pretraining": pretraining.beside_adamw,
    "precision": precision.gaps,
}

rate = matrix_rate()
print(f"{hardware()}; torch {torch.__version__}")
for name in sys.argv[1:] or PARTS:
    table = (PARTS | {"talkie": talkie_shape.run})[name]()
    if "flops" in table:
        rate = max(rate, matrix_rate())  # on a shared machine one reading can fall in a busy moment
        table["matrix GFLOP/s"] = rate / 1e9
        table["share of matrix rate"] = table.pop("flops") / table.seconds / rate
    print(f"\n{name}\n{table.to_string(index=False, float_format='{:.4g}'.format, na_rep='')}", flush=True)
