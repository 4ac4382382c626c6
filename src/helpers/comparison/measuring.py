"""Scores and samples from whatever a user has to hand. Inputs are read before torch is imported."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from helpers.errors import UserError, unknown
from helpers.files.tables import Source
from helpers.lab.lab import Lab, Names, split_names
from helpers.stats.contrasts import NEUTRAL
from helpers.stimuli import probes as files
from helpers.stimuli.profiles import Sampling
from helpers.stimuli.registry import ModelSpec

Probes: TypeAlias = Source | Mapping[str, Any]
Models: TypeAlias = Names
STUDY = "data/twins"


def read_probes(probes: Probes) -> pd.DataFrame:
    """Checked probes, a row for each ending after each opening.

    Give a file, a DataFrame, or texts to cross: `{"openings": […], "neutral": […], "endings": {"KIND": […], …}}`.
    """
    if isinstance(probes, Mapping):
        return files.check_probes(_crossed(probes), "Your probes")
    if isinstance(probes, pd.DataFrame) and are_scores(probes):  # they hold their probes once for each model
        measured = {
            *files.SCORE_COLUMNS,
            "origin",
            "precision",
            *(["window", "year", "reader"] if are_twins(probes) else []),
        }
        once = probes.drop_duplicates([*files.KEY, "opening", "ending"])
        return files.read_probes(once.drop(columns=list(measured - set(files.KEY)), errors="ignore"))
    return files.read_probes(probes)


def are_scores(table: pd.DataFrame) -> bool:
    return {"model", *files.KEY, "opening", "ending", "logprob", "logprob_per_byte"} <= set(table)


def are_twins(scores: pd.DataFrame) -> bool:
    """Whether `window` and `year` date the models, and are not columns of the probes."""
    if not {"window", "year"} <= set(scores):
        return False
    return bool(scores.window.nunique() > 1 and scores.groupby("model").window.nunique().max() == 1)


def score(probes: Probes, models: Models = None, *, profile: str = "laptop", lab: Lab | None = None) -> pd.DataFrame:
    """Each model's score for each ending, beside the probes' own columns. With no models named, the profile's."""
    table, lab = read_probes(probes), lab or Lab(profile)
    specs = named(lab, models)
    from helpers.lab.probes import scores

    return pd.concat([scores(lab, table, [spec]).assign(model=name) for name, spec in specs.items()], ignore_index=True)


def twins(
    probes: Probes, study: str | Path = STUDY, *, profile: str = "laptop", lab: Lab | None = None
) -> pd.DataFrame:
    """The scores of a study's era twins, with each twin's `window` and the mean `year` of what it read."""
    table, lab = read_probes(probes), lab or Lab(profile)
    from helpers.lab.twins import TwinStudy

    (scored,) = TwinStudy.open(study).scores(lab, table)
    return scored


def sample(
    openings: Source | Sequence[str],
    models: Models = None,
    n: int = 1,
    *,
    withhold: str = "",
    profile: str = "laptop",
    lab: Lab | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """`n` screened continuations of each opening. `settings` are `n_tokens`, `temperature`, `top_k` and `seed`.

    A string is an opening, unless it ends as a file's name does.
    """
    if not isinstance(n, int) or n < 1:
        raise UserError(f"n is the number of samples for each opening, 1 or more, and not {n!r}.")
    table, chosen, lab = _openings(openings), Sampling.checked(**settings), lab or Lab(profile)
    specs = named(lab, models)
    from helpers.lab.probes import samples

    written = samples(lab, table, list(specs.values()), chosen, n, withhold=withhold)
    return written.assign(model=written.model.map({lab.label(spec.title, spec): name for name, spec in specs.items()}))


def named(lab: Lab, models: Models) -> dict[str, ModelSpec]:
    """Models by the names that were typed for them. Those that were not typed go by their titles."""
    names = [str(name) if isinstance(name, Path) else name for name in split_names(models)]
    specs = [lab.spec(name) for name in names] or lab.specs(None)
    typed = [name if isinstance(name, str) else spec.title for name, spec in zip(names or specs, specs, strict=True)]
    return {lab.label(name, spec): spec for name, spec in zip(typed, specs, strict=True)}


def _crossed(texts: Mapping[str, Any]) -> pd.DataFrame:
    for part in sorted(set(texts) - {"openings", "neutral", "endings"}):
        raise unknown("part of the probes", part, ["openings", "neutral", "endings"])
    if not isinstance(texts.get("endings"), Mapping) or not texts["endings"]:
        raise UserError('Give the endings by kind, as in {"hope": ["a new start.", "a fresh chance."], "loss": […]}.')
    rows = [(text, "story") for text in _several(texts.get("openings")) or [""]]
    rows += [(text, NEUTRAL) for text in _several(texts.get("neutral"))]
    endings = [(kind, text) for kind, wordings in texts["endings"].items() for text in _several(wordings) or [""]]
    table = pd.DataFrame(rows, columns=["opening", "situation"])
    return table.merge(pd.DataFrame(endings, columns=["kind", "ending"]), how="cross")


def _several(texts: str | Sequence[str] | None) -> list[str]:
    return [texts] if texts and isinstance(texts, str) else list(texts or [])


def _openings(given: Source | Sequence[str]) -> pd.DataFrame:
    if isinstance(given, Path | pd.DataFrame) or (isinstance(given, str) and re.search(r"\.[A-Za-z]{2,7}\Z", given)):
        return files.read_openings(given)
    return files.read_openings(pd.DataFrame({"opening": _several(given)}))
