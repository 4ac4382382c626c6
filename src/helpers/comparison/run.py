"""`compare`: from probes to a `Comparison`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from helpers.comparison import estimates, methods
from helpers.comparison.cautions import Bare, cautions, without_openings
from helpers.comparison.measuring import (
    STUDY,
    TWINS,
    WORD_COUNTS,
    Models,
    Probes,
    are_scores,
    are_twins,
    by_reader,
    named,
    read_probes,
    twins_and_rivals,
)
from helpers.comparison.questions import Contrasts, Question, ask
from helpers.comparison.result import Comparison
from helpers.errors import UserError
from helpers.lab.counts import COUNTS, is_counts
from helpers.lab.lab import Lab
from helpers.lab.twins import TwinStudy
from helpers.project import locate
from helpers.stats.normalising import Unit, phrase, unit_of
from helpers.stimuli.probes import KEY
from helpers.stimuli.registry import ModelSpec


def compare(
    probes: Probes,
    models: Models = None,
    *,
    twins: bool | str | Path = False,
    contrasts: Contrasts = (),
    by: str | Sequence[str] = (),
    unit: Unit | None = None,
    profile: str = "laptop",
    lab: Lab | None = None,
) -> Comparison:
    """Which kinds of ending each model expects, with intervals over openings and wordings.

    Args:
        probes: What `read_probes` takes. With no `models`, a table from `score` or `twins` is taken as it stands.
        models: Names, folders, hub ids or loaded models, in a list or set apart by commas. By default, the profile's.
        twins: True, or a study's folder, also follows each measure over that study's windows of years.
        contrasts: Kinds against others, as "a + b vs c" or "NAME = a vs b". Each kind is always set against the rest.
        by: Columns of the probes to break the estimates down by.
        unit: What a log-probability is divided by: "byte", "token", "word", or "sum" for nothing. By default it is
            the unit that the table of scores names, or else "byte".
        profile: The name or file of a profile, which gives the precision and the default models.
        lab: From `begin`, in place of `profile`. It keeps a model loaded from one call to the next.

    Returns:
        The tables, figures and methods paragraph.

    Example::

        found = ec.compare("fates.xlsx", "gpt2,word-counts", twins=True, contrasts="marriage vs work")
        found.plot().savefig("fates.pdf")
    """
    given = isinstance(probes, pd.DataFrame) and are_scores(probes) and not models
    unit = unit or (unit_of(probes) if given else "byte")
    phrase(unit)
    table, lab = read_probes(probes), lab or Lab(profile)
    questions, gaps = ask(table, contrasts, by)
    study = TwinStudy.open(STUDY if twins is True else twins) if twins else None
    about_twins = methods.twins(study) if study else ""
    specs: dict[str, ModelSpec] = {}
    series: dict[str, pd.DataFrame] = {}
    bare: Bare = {}
    if given:
        scored = _given(probes, table)
        series = _readers(scored) if are_twins(scored) else {}
    else:
        specs = {name: _own_counts(spec, study) for name, spec in named(lab, models).items()}
        scored, bare = _scores(lab, table, specs)
    if study:
        own = (study.folder / COUNTS).resolve()
        rivals = [name for name, spec in specs.items() if is_counts(spec) and locate(spec.source).resolve() == own]
        series = twins_and_rivals(lab, table, study, rivals)
    found = _estimates(table, scored, series, questions, unit)
    return Comparison(
        probes=table,
        scores=scored,
        twin_scores=by_reader(series) if series else pd.DataFrame(),
        warnings=cautions(table, scored, gaps, found["estimates"], bare),
        methods=methods.paragraph(
            probes, table, questions, methods.models(lab, specs, scored, unit), about_twins, found
        ),
        source=probes if isinstance(probes, str | Path) else None,
        **found,
    )


def _given(scores: pd.DataFrame, probes: pd.DataFrame) -> pd.DataFrame:
    numbers = scores[["logprob", "logprob_per_byte"]]
    if any(kind.kind != "f" for kind in numbers.dtypes) or numbers.isna().any(axis=None):
        raise UserError("In a table of scores, every logprob and logprob_per_byte must be a number.")
    texts = [*KEY, "opening", "ending"]
    scores = scores.assign(**scores[["model", *texts]].astype(object).fillna("").astype(str))
    if scores.duplicated(["model", *KEY]).any() or len(scores.merge(probes[texts])) < len(scores):
        raise UserError("These scores are not of one set of probes, with a row for each model, item and kind.")
    return scores


def _own_counts(spec: ModelSpec, study: TwinStudy | None) -> ModelSpec:
    """Beside a study's twins, `word-counts` are those of that study's corpus."""
    if not study or spec.name != WORD_COUNTS:
        return spec
    if not (study.folder / COUNTS).is_dir():
        raise UserError(f"{study.folder} has no word counts. Run `twins train` on it again, or leave out {spec.name}.")
    return spec.changed(source=str(study.folder / COUNTS))


def _readers(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table of twins' scores, parted by its column `reader` if it has one."""
    parts = scores.groupby("reader", sort=False) if "reader" in scores else [(TWINS, scores)]
    return {name: rows.drop(columns="reader", errors="ignore") for name, rows in parts}


def _scores(lab: Lab, probes: pd.DataFrame, specs: dict[str, ModelSpec]) -> tuple[pd.DataFrame, Bare]:
    """The probes' scores, and those of their endings alone. Each model is loaded once."""
    from helpers.lab.probes import scores

    alone, tables = without_openings(probes), []
    bare: Bare = {}
    for name, spec in specs.items():
        tables.append(scores(lab, probes, [spec]).assign(model=name))
        if alone is not None:
            try:
                bare[name] = scores(lab, alone, [spec]).assign(model=name)
            except UserError as refusal:
                bare[name] = refusal
    return pd.concat(tables, ignore_index=True), bare


def _estimates(
    probes: pd.DataFrame, scored: pd.DataFrame, series: dict[str, pd.DataFrame], questions: list[Question], unit: str
) -> dict[str, pd.DataFrame]:
    whole, parts = ([question for question in questions if bool(question.by) == is_part] for is_part in (False, True))
    scores = estimates.aligned(scored, probes, unit)
    dated = {name: estimates.aligned(table, probes, unit, "window", "year") for name, table in series.items()}
    return estimates.over_time(dated, whole) | {
        "estimates": estimates.by_model(scores, whole),
        "breakdowns": estimates.by_model(scores, parts),
        "change_breakdowns": estimates.over_time(dated, parts)["changes"],
    }
