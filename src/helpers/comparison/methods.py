"""A methods paragraph, made from the run that it describes."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from helpers.comparison.questions import LIFT, WON, Question
from helpers.figures.words import listed
from helpers.files.digests import digest
from helpers.lab.counts import is_counts
from helpers.lab.lab import Lab
from helpers.lab.twins import TwinStudy
from helpers.models.identity import is_commit, version_of
from helpers.project import locate
from helpers.stats.intervals import LEVEL
from helpers.stimuli.credit import is_ours
from helpers.stimuli.critique import is_neutral
from helpers.stimuli.probes import ITEM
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
    software = listed([*(f"{name} {version(name)}" for name in SOFTWARE), f"Python {platform.python_version()}"])
    sentences = [_texts(source, probes), about_models, *_measures(questions), about_twins, *_inference(probes, found)]
    return " ".join(filter(None, [*sentences, f"The analysis used {software}."]))


def models(lab: Lab, specs: Mapping[str, ModelSpec], scores: pd.DataFrame) -> str:
    score = "A score is a text's log-probability, after its opening if it has one, divided by its UTF-8 bytes."
    if not specs:
        names = listed(scores.model.unique())
        return f"The scores of {names} were supplied as a table, which does not give their revisions. {score}"
    recorded = " Some scores are from a recorded run." * bool(scores.origin.str.contains("recorded").any())
    return f"They were scored with {listed(_model(lab, name, spec) for name, spec in specs.items())}. {score}{recorded}"


def twins(study: TwinStudy) -> str:
    windows = listed(window.replace("-", "–") for window in study.design.windows)
    made = "a small model trained from scratch on books of its window."
    if study.design.lora:
        made = (
            f"{study.underneath.title} ({_weights(study.underneath, offline=True)}) with a LoRA adapter trained on"
            " books of its window. It keeps what the model under it had read, so it is not a period model."
        )
    return (
        f"Each measure was followed over {len(study.twins(study.main))} era twins, in the windows {windows} (study"
        f" {study.folder.resolve().name}, design {digest(study.design)[:12]}). A twin is {made}"
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _texts(source: object, probes: pd.DataFrame) -> str:
    neutral = is_neutral(probes)
    stories = probes[~neutral]
    kinds = listed(f"{kind} ({n:,})" for kind, n in stories.groupby("kind", sort=False).ending.nunique().items())
    if (probes.opening == "").all():
        texts = f"whole sentences in {counted(stories.groupby(ITEM).ngroups, 'item')}"
    else:
        texts = f"endings after {counted(stories.opening.nunique(), 'opening')}"
        texts += f" and {counted(probes.opening[neutral].nunique(), 'neutral opening')}" * bool(neutral.any())
    wording = probes[["opening", "kind", "ending"]]
    mark = digest(wording.sort_values(list(wording), ignore_index=True))[:12]
    file = f"{Path(source).name}, " if isinstance(source, str | Path) else ""
    return (
        f"We compared {stories.kind.nunique()} kinds of {texts}, {len(probes):,} texts in all ({file}digest {mark})."
        f" The kinds, with their numbers of wordings, were {kinds}.{' The texts are model-written.' * is_ours(source)}"
    )


def _model(lab: Lab, name: str, spec: ModelSpec) -> str:
    if is_counts(spec):
        return f"{name} (only each word's frequency in the twins' books; in a window, in each twin's own authors)"
    details = [_weights(spec, lab.store.stored_only), "4-bit weights" if spec.four_bit else str(spec.dtype)]
    details += [f"adapter {Path(spec.adapter).name}"] if spec.adapter else []
    details += [f"tokenizer {Path(spec.tokenizer).name}"] if spec.tokenizer else []
    return f"{name} ({', '.join(details)}, identity {lab.identity(spec)[:12]})"


def _weights(spec: ModelSpec, offline: bool) -> str:
    if locate(spec.source).is_dir():
        return f"the folder {locate(spec.source).resolve().name}"
    revision = spec.revision if offline or is_commit(spec.revision) else version_of(spec.source, spec.revision)
    return f"{spec.source}, revision {revision}" if revision else spec.source


def _measures(questions: Sequence[Question]) -> list[str]:
    measures = {question.measure for question in questions}
    named = {
        sides.name: f"the mean of {listed(sides.first)} minus that of {listed(sides.second)}"
        for sides in (question.sides for question in questions)
        if sides.first != [sides.name]
    }
    columns = list(dict.fromkeys(question.by for question in questions if question.by))
    return [
        "A kind's raw measure is its mean score minus the mean of its rival kinds' means, within one model.",
        *(f"The contrast “{name}” is {meaning}." for name, meaning in named.items()),
        "Neutral openings are left out of it, and lift is the raw measure minus the same after them."
        * (LIFT in measures and not named),
        "Neutral openings are left out of these, and lift is such a measure minus the same after them."
        * (LIFT in measures and bool(named)),
        "A pair is won by the text with the higher summed log-probability, and a tie counts half." * (WON in measures),
        f"Estimates were also broken down by {listed(columns)}." * bool(columns),
    ]


def _inference(probes: pd.DataFrame, found: Mapping[str, pd.DataFrame]) -> list[str]:
    dated, estimates = len(found["changes"]) > 0, found["estimates"]
    units = "items and wordings" if (probes.opening == "").all() else "openings and wordings"
    return [
        "Change is the last window's mean minus the first's, or the least-squares slope of the windows' means on the"
        " mean year of their books, for each ten years." * dated,
        f"Intervals are {LEVEL:.0%} t intervals on Satterthwaite's degrees of freedom, and treat {units} as crossed"
        f" random samples{', and twins as a sample within each window' * dated}.",
        "Endings that share a pair count as one wording." * ("pair" in probes),
        "A lone opening was taken as given." * bool((estimates.n_openings == 1).any()),
        "A kind with one wording has no interval." * bool(estimates.low.hasnans),
        "A share of pairs has Wilson's interval, on the effective number of pairs." * (WON in set(estimates.measure)),
        "Holm's correction was applied to the p values of each table, over all its models and measures.",
    ]
