"""Every question that the study's chapters and its export put to a judge."""

from collections.abc import Callable, Sequence
from functools import cached_property

from helpers.files.tables import Source
from helpers.judges.prompting import Question
from helpers.lab import emotions
from helpers.lab.judge_clients import seats
from helpers.lab.judges import Clerk
from helpers.lab.lab import Lab
from helpers.lab.study import Study
from helpers.studies.emotions.trials import Trials

ASKING: dict[str, Callable[[Study], object]] = {
    "neutrality": lambda study: study.judges.neutrality(study.carriers),
    "expectation": lambda study: study.carriers,
    "match": lambda study: study.judges.match(study.cases),
    "knowledge": lambda study: (study.knowledge, study.shuffled),
    "consistency": lambda study: study.consistency,
    "relative": lambda study: study.relative,
}


class Rehearsal(Study):
    @cached_property
    def judges(self) -> Clerk:
        return Clerk(seats(self.lab), emotions.probe(self.lab, self.lab.profile.base, self.fitting))


def study_questions(lab: Lab, files: Sequence[Source], tasks: Sequence[str]) -> list[Question]:
    """The real cases and the controls, for `Study.read`'s files. Readouts that are not stored are measured."""
    study = Rehearsal.read(lab, *files)
    trials = Trials(study)
    for task in tasks:
        ASKING[task](study)
        getattr(trials, task)()
    assert isinstance(study.judges, Clerk)
    return [each for each in study.judges.asked if each.task in tasks]
