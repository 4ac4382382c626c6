"""Scores and samples, stored."""

import pandas as pd

from helpers.lab.lab import Lab, Names
from helpers.probes import sampling, scoring
from helpers.stimuli.probes import KEY, check_probes
from helpers.stimuli.profiles import Sampling
from helpers.stimuli.registry import ModelSpec

# A gap per byte that rounding can close. The manual's "Models" page gives the measurements behind these.
PRECISION = {"float32": 1e-4, "float16": 0.005, "bfloat16": 0.02, "four_bit": 0.1}


def scores(lab: Lab, probes: pd.DataFrame, models: Names = None) -> pd.DataFrame:
    """Every model's scores beside all the probes' columns, with `origin`, and the `precision` below which two tie."""
    probes = check_probes(probes)
    wording = probes[[*KEY, "opening", "ending"]]

    def one(spec: ModelSpec) -> pd.DataFrame:
        inputs = {"probes": wording, "method": scoring.METHOD}
        table = lab.table("scores", spec, inputs, lambda: scoring.score(lab.model(spec), wording))
        extra = probes.drop(
            columns=[column for column in [*table, "precision"] if column in probes and column not in KEY]
        )
        return table.merge(extra, on=KEY).assign(precision=PRECISION["four_bit" if spec.four_bit else str(spec.dtype)])

    return pd.concat(map(one, lab.specs(models)), ignore_index=True)


def token_scores(lab: Lab, probes: pd.DataFrame, models: Names = None) -> pd.DataFrame:
    wording = check_probes(probes)[[*KEY, "opening", "ending"]]

    def one(spec: ModelSpec) -> pd.DataFrame:
        inputs = {"probes": wording, "method": scoring.METHOD}
        return lab.table("tokens", spec, inputs, lambda: scoring.score_tokens(lab.model(spec), wording))

    return pd.concat(map(one, lab.specs(models)), ignore_index=True)


def samples(
    lab: Lab, openings: pd.DataFrame, models: Names = None, settings: Sampling | None = None, n_samples: int = 1
) -> pd.DataFrame:
    """Continuations as the models wrote them. Pass them through `stimuli.screen.screen` before showing them."""
    openings, chosen = openings[["item", "opening"]], settings or Sampling()

    def one(spec: ModelSpec) -> pd.DataFrame:
        inputs = {"openings": openings, "settings": chosen, "n_samples": n_samples, "method": sampling.METHOD}
        return lab.table("samples", spec, inputs, lambda: sampling.sample(lab.model(spec), openings, chosen, n_samples))

    return pd.concat(map(one, lab.specs(models)), ignore_index=True)
