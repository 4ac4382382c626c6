"""What a busy core costs, under each way in which an idle thread can wait for work."""

import os
import subprocess
import sys

import pandas as pd

from benchmarks.scoring import workload
from benchmarks.timing import ours, timed
from helpers.probes.sampling import sample
from helpers.probes.scoring import score
from helpers.stimuli.probes import read_openings
from helpers.stimuli.profiles import Sampling

WAYS = {
    "one thread": {"OMP_NUM_THREADS": "1"},
    "two that sleep (ours)": {},
    "two that spin briefly": {"GOMP_SPINCOUNT": "3000"},
    "two that spin (OpenMP's default)": {"GOMP_SPINCOUNT": "300000"},
}


def shares() -> pd.DataFrame:
    """Seconds on GPT-2. OpenMP reads its settings once, so each way has its own process."""
    rows = []
    for way, settings in WAYS.items():
        printed = subprocess.check_output([sys.executable, "-m", "benchmarks.busy"], env=os.environ | settings)
        columns = [f"{work}, {state}" for state in ("idle", "busy") for work in ("sampling", "scoring")]
        rows.append({"threads": way} | dict(zip(columns, map(float, printed.split()), strict=True)))
    return pd.DataFrame(rows)


def _print_times() -> None:
    model, opening, probes = ours(), read_openings("data/probes/openings.csv").head(1), workload().head(120)
    works = [lambda: sample(model, opening, Sampling(), 16), lambda: score(model, probes)]
    sample(model, opening, Sampling(n_tokens=16), 16)
    print(*(timed(work)[0] for work in works))
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            print(*(timed(work)[0] for work in works))
        finally:
            other.kill()


if __name__ == "__main__":
    _print_times()
