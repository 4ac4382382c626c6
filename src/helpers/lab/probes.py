"""Scores and samples, stored."""

from collections.abc import Iterable

import pandas as pd

from helpers.lab.lab import Lab, Names
from helpers.lab.measurement import Subject, measurement
from helpers.probes import scoring
from helpers.stimuli.probes import KEY, SCORE_COLUMNS, check_probes, wording
from helpers.stimuli.profiles import Sampling
from helpers.stimuli.registry import ModelSpec
from helpers.stimuli.screen import screen

# A gap per byte that rounding can close. The manual's "Models" page gives the measurements behind these.
PRECISION = {"float32": 1e-4, "float16": 0.005, "bfloat16": 0.02, "four_bit": 0.1}


def scores(lab: Lab, probes: pd.DataFrame, models: Names = None) -> pd.DataFrame:
    """Every model's scores beside all the probes' columns, with `origin`, and the `precision` below which two tie.

    A column of the probes that has one of our names is kept as `own_NAME`.
    """
    ours = [column for column in [*SCORE_COLUMNS, "origin", "precision"] if column not in KEY]
    probes = set_aside(check_probes(probes), ours)
    tables = (_one_models_scores(lab, spec, wording(probes)).merge(probes, on=KEY) for spec in lab.specs(models))
    return pd.concat(tables, ignore_index=True)


def _one_models_scores(lab: Lab, spec: ModelSpec, texts: pd.DataFrame) -> pd.DataFrame:
    """`SCORE_COLUMNS`, `origin` and `precision`."""
    precision = PRECISION["four_bit" if spec.four_bit else str(spec.dtype)]
    return _scores(lab.subject(spec), texts).assign(precision=precision)


def set_aside(table: pd.DataFrame, ours: Iterable[str]) -> pd.DataFrame:
    """The table with `own_` before each column whose name we are about to use."""
    for column in ours:
        name = f"own_{column}"
        while name in table:
            name = f"own_{name}"
        table = table.rename(columns={column: name})
    return table


def token_scores(lab: Lab, probes: pd.DataFrame, models: Names = None) -> pd.DataFrame:
    texts = wording(check_probes(probes))
    return pd.concat((_tokens(lab.subject(spec), texts) for spec in lab.specs(models)), ignore_index=True)


def samples(
    lab: Lab,
    openings: pd.DataFrame,
    models: Names = None,
    settings: Sampling | None = None,
    n_samples: int = 1,
    withhold: str = "",
) -> pd.DataFrame:
    """Continuations, with `withheld` saying why a text has been removed. `stimuli.screen.screen` gives `withhold`."""
    openings, chosen = openings[["item", "opening"]], settings or Sampling()
    tables = (_samples(lab.subject(spec), openings, chosen, n_samples) for spec in lab.specs(models))
    return screen(pd.concat(tables, ignore_index=True), withhold)


@measurement("scores", method=1, uses=["probes.scoring"])
def _scores(subject: Subject, probes: pd.DataFrame) -> pd.DataFrame:
    return scoring.score(subject.model(), probes)


@measurement("tokens", method=1, uses=["probes.scoring"])
def _tokens(subject: Subject, probes: pd.DataFrame) -> pd.DataFrame:
    return scoring.score_tokens(subject.model(), probes)


@measurement("samples", method=1, uses=["probes.sampling"])
def _samples(subject: Subject, openings: pd.DataFrame, settings: Sampling, n_samples: int) -> pd.DataFrame:
    from helpers.probes.sampling import sample

    return sample(subject.model(), openings, settings, n_samples)
