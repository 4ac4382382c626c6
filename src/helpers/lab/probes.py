"""Scores and samples, stored."""

from collections.abc import Iterable

import pandas as pd

from helpers.files.digests import digest
from helpers.lab.counts import count_scores, is_counts
from helpers.lab.lab import Lab, Names
from helpers.lab.measurement import Subject, measurement
from helpers.probes import scoring
from helpers.results.rows import remembered
from helpers.stimuli.probes import KEY, check_probes, wording
from helpers.stimuli.profiles import Sampling
from helpers.stimuli.registry import ModelSpec
from helpers.stimuli.screen import screen

# A gap per byte that rounding can close. The manual's "Models" page gives the measurements behind these.
PRECISION = {"float32": 1e-4, "float16": 0.005, "bfloat16": 0.03, "four_bit": 0.1}


def scores(lab: Lab, probes: pd.DataFrame, models: Names = None) -> pd.DataFrame:
    """Every model's scores beside all the probes' columns, with `origin`, and the `precision` below which two tie."""
    probes = check_probes(probes)
    tables = (beside(_one_models_scores(lab, spec, probes), probes) for spec in lab.specs(models))
    return pd.concat(tables, ignore_index=True)


def _one_models_scores(lab: Lab, spec: ModelSpec, probes: pd.DataFrame) -> pd.DataFrame:
    if is_counts(spec):
        return count_scores(spec, probes)
    precision = PRECISION["four_bit" if spec.four_bit else str(spec.dtype)]
    return scoring.ranked(_scores(lab.subject(spec), wording(probes)), probes).assign(precision=precision)


def beside(scored: pd.DataFrame, probes: pd.DataFrame) -> pd.DataFrame:
    """Scores with the probes' columns, of which one that has a name of ours is kept as `own_NAME`.

    Scores that give no `origin` and `precision` were computed here, and exactly.
    """
    scored = scored.assign(origin=scored.get("origin", "computed"), precision=scored.get("precision", 0.0))
    return scored.merge(set_aside(probes, scored.columns.drop(KEY)), on=KEY)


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
    return screen(pd.concat(tables, ignore_index=True), withhold, {spec.title: spec.name for spec in lab.specs(models)})


@measurement("scores", method=1, uses=["probes.scoring"])
def _scores(subject: Subject, probes: pd.DataFrame) -> pd.DataFrame:
    def measure(places: list[int]) -> list[list[float]]:
        return [values.tolist() for values in scoring.read(subject.model(), probes.iloc[places])[1]]

    # Below float32 a score depends on the texts beside it, so a table is never pieced together from earlier ones.
    if subject.key["dtype"] != "float32" or subject.key["four_bit"] or subject.in_memory():
        found = measure(list(range(len(probes))))
    else:
        names = [digest([opening, ending]) for opening, ending in zip(probes.opening, probes.ending, strict=True)]
        found = remembered(subject.store, subject.key | {"scoring": scoring.METHOD}, names, measure)
    return scoring.tabulate(subject.labels["model"], probes, found)


@measurement("tokens", method=1, uses=["probes.scoring"])
def _tokens(subject: Subject, probes: pd.DataFrame) -> pd.DataFrame:
    return scoring.score_tokens(subject.model(), probes)


@measurement("samples", method=1, uses=["probes.sampling"])
def _samples(subject: Subject, openings: pd.DataFrame, settings: Sampling, n_samples: int) -> pd.DataFrame:
    from helpers.probes.sampling import sample

    return sample(subject.model(), openings, settings, n_samples)
