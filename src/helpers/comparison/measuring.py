"""Scores and samples from whatever a user has to hand. Inputs are read before torch is imported."""

from pathlib import Path
from typing import Any

import pandas as pd

from helpers.stimuli.profiles import Sampling
from helpers.lab.lab import Lab, Names
from helpers.stimuli import probes as files

Table = str | Path | pd.DataFrame
STUDY = "data/twins"


def read_probes(probes: Table) -> pd.DataFrame:
    """Checked probes, a row for each ending after each opening, from a file in any layout or from a DataFrame."""
    return files.check_probes(probes) if isinstance(probes, pd.DataFrame) else files.read_probes(probes)


def score(probes: Table, models: Names = None, *, profile: str = "laptop", lab: Lab | None = None) -> pd.DataFrame:
    """Each model's score for each ending, beside the probes' own columns. With no models named, the profile's."""
    table, lab = read_probes(probes), lab or Lab(profile)
    from helpers.lab.probes import scores

    return scores(lab, table, models)


def twins(probes: Table, study: str | Path = STUDY, *, profile: str = "laptop", lab: Lab | None = None) -> pd.DataFrame:
    """The scores of a study's era twins, with each twin's `window`."""
    table, lab = read_probes(probes), lab or Lab(profile)
    from helpers.lab.twins import TwinStudy

    (scored,) = TwinStudy.open(study).scores(lab, table)
    return scored


def sample(
    openings: Table, models: Names = None, n: int = 1, *, profile: str = "laptop", lab: Lab | None = None, **settings: Any
) -> pd.DataFrame:
    """`n` screened continuations of each opening. `settings` are `n_tokens`, `temperature`, `top_k` and `seed`."""
    table = openings if isinstance(openings, pd.DataFrame) else files.read_openings(openings)
    from helpers.lab.probes import samples
    from helpers.stimuli.screen import screen

    return screen(samples(lab or Lab(profile), table, models, Sampling.checked(**settings), n))
