"""The judges on known answers and on noise."""

import pandas as pd

from helpers.judges import cases
from helpers.lab.study import TOP, Study
from helpers.stats import feelings
from helpers.studies.emotions import planted
from helpers.studies.emotions.towns import planted_names

PLANTED = {"varied": "planted, taught", "untaught": "planted, untaught"}


def knowledge(study: Study) -> pd.DataFrame:
    """The knowledge judges' verdicts in each `trial`: planted names, and real ones with and without their readouts."""
    tops = feelings.top_emotions(feelings.z_scores(planted.read_out(study.lab, planted_names(), study.fitting)), TOP)
    known = study.judges.knowledge(cases.readouts(_towns(), tops))
    shuffled = study.judges.knowledge(cases.shuffled(study.cases[study.cases.arm == "injected"]))
    return _trials(known, shuffled, study.knowledge[study.knowledge.arm == "injected"])


def lens(study: Study) -> pd.DataFrame:
    """The lens judge's verdicts in the same trials."""
    seen = planted.grids(study.lab, planted_names(), _towns())
    shown = cases.lens_grids(_towns(), seen[seen.arm == "injected"], seen[seen.arm == "base"])
    return _trials(
        study.judges.relative(shown), study.judges.relative(cases.shuffled(study.lens_cases)), study.relative
    )


def _towns() -> pd.DataFrame:
    return planted_names().query("use == 'report' and teaching != 'fixed'")


def _trials(known: pd.DataFrame, shuffled: pd.DataFrame, real: pd.DataFrame) -> pd.DataFrame:
    known = known.assign(trial=known.entity_id.map(_towns().set_index("entity_id").teaching.map(PLANTED)))
    return pd.concat([known, shuffled.assign(trial="real, shuffled"), real.assign(trial="real")], ignore_index=True)
