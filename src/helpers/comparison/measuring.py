"""Scores and samples from whatever a user has to hand. Inputs are read before torch is imported."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from helpers.errors import UserError, unknown
from helpers.files.tables import Source
from helpers.lab.lab import Lab, Names, split_names
from helpers.lab.probes import samples, scores, set_aside, token_scores
from helpers.lab.twins import TwinStudy
from helpers.stats.contrasts import NEUTRAL
from helpers.stats.normalising import Unit, has_unit, normalised, phrase
from helpers.stats.units import contests, numbered
from helpers.stimuli import probes as files
from helpers.stimuli.profiles import Sampling
from helpers.stimuli.registry import ModelSpec
from helpers.stimuli.texts import is_table

Probes: TypeAlias = Source | Mapping[str, Any]
Models: TypeAlias = Names
STUDY = "data/twins"
TWINS, WORD_COUNTS = "twins", "word-counts"


def read_probes(probes: Probes) -> pd.DataFrame:
    """Check probes, and bring them to one layout.

    Args:
        probes: A file or a DataFrame with `opening, kind, ending`, or a dictionary of texts to cross.

    Returns:
        A row for each ending after each opening, with `family, item, opening, kind, ending` and any other columns.

    Example::

        ec.read_probes({"openings": ["She chose to"], "neutral": [], "endings": {"stay": ["stay."], "go": ["go."]}})
    """
    if isinstance(probes, Mapping):
        return files.check_probes(_crossed(probes), "Your probes")
    if isinstance(probes, pd.DataFrame) and are_scores(probes):  # they hold their probes once for each model
        measured = {
            *files.SCORE_COLUMNS,
            "origin",
            "precision",
            *(["score", "unit"] if has_unit(probes) else []),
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


def score(
    probes: Probes, models: Models = None, *, unit: Unit | None = None, profile: str = "laptop", lab: Lab | None = None
) -> pd.DataFrame:
    """How expected each model finds each ending.

    Args:
        probes: What `read_probes` takes.
        models: As for `compare`.
        unit: "byte", "token", "word" or "sum". It adds the columns `score` and `unit`, and `rank` follows it.
        profile: As for `compare`.
        lab: As for `compare`.

    Returns:
        A row for each model and ending, with `logprob`, `logprob_per_byte` and `rank`, beside the probes' own columns.

    Example::

        ec.score("fates.xlsx", "gpt2", unit="token").groupby("kind").score.mean()
    """
    table, lab = _for_unit(probes, unit), lab or Lab(profile)
    tables = [scores(lab, table, [spec]).assign(model=name) for name, spec in named(lab, models).items()]
    return _in_unit(pd.concat(tables, ignore_index=True), unit)


def score_tokens(
    probes: Probes, models: Models = None, *, profile: str = "laptop", lab: Lab | None = None
) -> pd.DataFrame:
    """Where in each ending the surprise falls. The arguments are those of `score`.

    Returns:
        A row for each model and each `token` of each ending, with its `logprob`.

    Example::

        ec.score_tokens("fates.xlsx", "gpt2").nsmallest(5, "logprob")
    """
    table, lab = read_probes(probes), lab or Lab(profile)
    tables = [token_scores(lab, table, [spec]).assign(model=name) for name, spec in named(lab, models).items()]
    return pd.concat(tables, ignore_index=True)


def twins(
    probes: Probes,
    study: str | Path = STUDY,
    *,
    counts: bool = False,
    unit: Unit | None = None,
    profile: str = "laptop",
    lab: Lab | None = None,
) -> pd.DataFrame:
    """As `score`, for the era twins of a study.

    Args:
        probes: What `read_probes` takes.
        study: A folder that `empty-chair twins train` wrote. By default, the book's.
        counts: Also score by the word counts of each twin's authors. A column `reader` tells the two apart.
        unit: As for `score`.
        profile: As for `compare`.
        lab: As for `compare`.

    Returns:
        The scores, with each twin's `window` and the mean `year` of its reading. `compare` takes the table, or a part.

    Example::

        ec.compare(ec.twins("fates.xlsx", counts=True)).changes
    """
    table, lab = _for_unit(probes, unit), lab or Lab(profile)
    found = twins_and_rivals(lab, table, TwinStudy.open(study), [WORD_COUNTS] if counts else [])
    return _in_unit(by_reader(found) if counts else found[TWINS], unit)


def twins_and_rivals(lab: Lab, probes: pd.DataFrame, study: TwinStudy, rivals: list[str]) -> dict[str, pd.DataFrame]:
    """The twins' scores, and under each name in `rivals` those of their word counts, if the study has kept them."""
    probes = set_aside(probes, ["reader"])
    counted = study.rival_scores(probes) if rivals else None
    return {TWINS: study.scores(lab, probes)[0]} | ({} if counted is None else dict.fromkeys(rivals, counted))


def by_reader(series: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(series, names=["reader"]).reset_index("reader").reset_index(drop=True)


def _for_unit(probes: Probes, unit: Unit | None) -> pd.DataFrame:
    return set_aside(read_probes(probes), ["score", "unit"] if unit and phrase(unit) else [])


def _in_unit(scores: pd.DataFrame, unit: Unit | None) -> pd.DataFrame:
    if unit is None:
        return scores
    values = normalised(scores, unit)
    rank = values.groupby(numbered(scores.model, contests(scores))).rank(method="min", ascending=False)
    return scores.assign(score=values, unit=unit, rank=rank.astype(int))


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
    """Let each model go on from each opening, at random.

    Args:
        openings: A text, a list of them, or a table with `opening`. A string like a file's name is a path.
        models: As for `compare`.
        n: The number of samples for each opening.
        withhold: Samples to keep out of sight from now on, as `ITEM` or `MODEL:ITEM`, set apart by commas.
        profile: As for `compare`.
        lab: As for `compare`.
        **settings: `n_tokens`, `temperature`, `top_k` and `seed`.

    Returns:
        A row for each sample. Its `text` is empty where `withheld` gives a reason.

    Example::

        ec.sample("The war was over, and", "gpt2", 3, n_tokens=20).text
    """
    if not isinstance(n, int) or n < 1:
        raise UserError(f"n is the number of samples for each opening, 1 or more, and not {n!r}.")
    table, chosen, lab = _openings(openings), Sampling.checked(**settings), lab or Lab(profile)
    specs = named(lab, models)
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
    if isinstance(given, Path) or is_table(given):
        return files.read_openings(given)
    return files.read_openings(pd.DataFrame({"opening": _several(given)}))
