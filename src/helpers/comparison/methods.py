"""A methods paragraph, made from the run that it describes."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from helpers.comparison.questions import LIFT, WON, Question
from helpers.figures.words import counted, listed
from helpers.files.digests import digest
from helpers.lab.counts import is_counts
from helpers.lab.lab import Lab
from helpers.lab.twins import TwinStudy
from helpers.models.identity import is_commit, version_of
from helpers.project import locate
from helpers.stats.intervals import LEVEL
from helpers.stats.normalising import UNITS
from helpers.stats.units import contests
from helpers.stimuli.credit import is_ours
from helpers.stimuli.probes import is_neutral
from helpers.stimuli.registry import ModelSpec

SOFTWARE = ["empty-chair", "torch", "transformers", "pandas", "scipy", "statsmodels"]


def paragraph(
    source: object,
    probes: pd.DataFrame,
    questions: Sequence[Question],
    about_models: str,
    about_twins: str,
    found: Mapping[str, pd.DataFrame],
) -> str:
    sentences = [_texts(source, probes), about_models, *_measures(questions), about_twins, *_inference(probes, found)]
    return " ".join(filter(None, [*sentences, _software()]))


def of_texts(source: object, probes: pd.DataFrame | None) -> str:
    """What is left to say where no model was run."""
    return " ".join([*([] if probes is None else [_texts(source, probes)]), _software(("torch", "transformers"))])


def _software(unused: Sequence[str] = ()) -> str:
    versions = [f"{name} {version(name)}" for name in SOFTWARE if name not in unused]
    return f"The analysis used {listed([*versions, f'Python {platform.python_version()}'])}."


def models(lab: Lab, specs: Mapping[str, ModelSpec], scores: pd.DataFrame, unit: str) -> str:
    score = f"A score is a text's log-probability, after its opening if it has one, {UNITS[unit][1]}."
    if not specs:
        if "window" in scores and "year" in scores:
            return score
        names = listed(scores.model.unique())
        return f"The scores of {names} were supplied as a table, which does not give their revisions. {score}"
    recorded = " Some scores are from a recorded run." if scores.origin.str.contains("recorded").any() else ""
    return f"They were scored with {listed(_model(lab, name, spec) for name, spec in specs.items())}. {score}{recorded}"


def twins(study: TwinStudy) -> str:
    windows = listed(window.replace("-", "–") for window in study.design.windows)
    made = "a small model trained from scratch on books of its window."
    if study.design.lora:
        made = (
            f"{study.underneath.title} ({_weights(study.underneath, offline=True)}) with a LoRA adapter trained on"
            " books of its window. It keeps what the model under it had read, so it is no model of that window alone."
        )
    return (
        f"Each measure was followed over {len(study.twins(study.main))} era twins, in the windows {windows} (study"
        f" {study.folder.resolve().name}, design {digest(study.design)[:12]}). A twin is {made}"
    )


def _texts(source: object, probes: pd.DataFrame) -> str:
    neutral = is_neutral(probes)
    stories = probes[~neutral]
    kinds = listed(f"{kind} ({n:,})" for kind, n in stories.groupby("kind", sort=False).ending.nunique().items())
    if (probes.opening == "").all():
        texts = f"whole sentences in {counted(len(set(contests(stories))), 'item')}"
    else:
        texts = f"endings after {counted(stories.opening.nunique(), 'opening')}"
        if neutral.any():
            texts += f" and {counted(probes.opening[neutral].nunique(), 'neutral opening')}"
    wording = probes[["opening", "kind", "ending"]]
    mark = digest(wording.sort_values(list(wording), ignore_index=True))[:12]
    file = f"{Path(source).name}, " if isinstance(source, str | Path) else ""
    credit = " The texts are model-written." if is_ours(source) else ""
    return (
        f"We compared {stories.kind.nunique()} kinds of {texts}, {len(probes):,} texts in all ({file}digest {mark})."
        f" The kinds, with their numbers of wordings, were {kinds}.{credit}"
    )


def _model(lab: Lab, name: str, spec: ModelSpec) -> str:
    if is_counts(spec):
        study = locate(spec.source).resolve().parent.name
        return f"{name} (only each word's frequency in the books of the study {study}, or in a window's own authors)"
    if lab.in_memory(spec):
        return f"{name}, which is the model of identity {lab.identity(spec)[:12]} as it then stood in memory"
    details = [_weights(spec, lab.store.stored_only), "4-bit weights" if spec.four_bit else str(spec.dtype)]
    details += [f"tokenizer {Path(spec.tokenizer).name}"] if spec.tokenizer else []
    return f"{name} ({', '.join(details)}, identity {lab.identity(spec)[:12]})"


def _weights(spec: ModelSpec, offline: bool) -> str:
    if locate(spec.source).is_dir():
        source = f"the folder {locate(spec.source).resolve().name}"
    else:
        revision = spec.revision if offline or is_commit(spec.revision) else version_of(spec.source, spec.revision)
        source = f"{spec.source}, revision {revision}" if revision else spec.source
    return ", ".join([source, *(f"adapter {Path(name).name}" for name in spec.adapters)])


def _measures(questions: Sequence[Question]) -> Iterator[str]:
    measures = {question.measure for question in questions}
    yield (
        "A kind's raw measure is its score minus the mean of its rival kinds', within one model and one opening,"
        " averaged so that each opening and each wording weighs once."
    )
    for sides in {question.sides.name: question.sides for question in questions}.values():
        if sides.first != [sides.name]:
            first, second = listed(sides.first), listed(sides.second)
            yield f"The contrast “{sides.name}” is the mean of {first} minus that of {second}."
    if LIFT in measures:
        yield "Neutral openings are left out, and lift is such a measure minus the same after them."
    if WON in measures:
        yield (
            "A text is paired with each of its item's texts of the rival kind. The higher summed log-probability wins,"
            " and a tie counts half."
        )
    if columns := list(dict.fromkeys(question.by for question in questions if question.by)):
        yield f"Estimates were also broken down by {listed(columns)}."


def _inference(probes: pd.DataFrame, found: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    estimates, units = found["estimates"], "items" if (probes.opening == "").all() else "openings"
    units += " and wordings as crossed random samples"
    if len(found["changes"]):
        units += ", and twins as a sample within each window"
        yield (
            "Change is the last window's mean minus the first's, or the least-squares slope of the windows' means on"
            " the mean year of their books, for each ten years."
        )
    yield (
        f"Intervals are {LEVEL:.0%} t intervals, with bias-corrected cluster-robust errors and Satterthwaite's degrees"
        f" of freedom, and treat {units}."
    )
    if "pair" in probes:
        yield "Endings of a kind that share a pair count as one wording."
    if (estimates.n_openings == 1).any() and (probes.opening != "").any():
        yield "A lone opening was taken as given."
    if estimates.low.hasnans:
        yield "A kind with one wording has no interval, and nor has lift over one neutral opening."
    if WON in set(estimates.measure):
        yield "A share of pairs has Wilson's interval, on the effective number of pairs."
    yield "Holm's correction was applied within each table, to the p values of one model, measure and change."
