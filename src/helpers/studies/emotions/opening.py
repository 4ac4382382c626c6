"""The study in a paragraph, for the book's opening page."""

from helpers.figures.page import Block, say
from helpers.figures.words import listed
from helpers.lab.study import Study
from helpers.stats import feelings
from helpers.stats.intervals import means
from helpers.studies.emotions import planted
from helpers.studies.emotions.carrier_pages import amendment, learning_verdict
from helpers.studies.emotions.towns import planted_names


def summary(study: Study) -> Block:
    """Whether a planted feeling is found, charged names are told from bland, and the names were learnt."""
    towns, tests = planted_names(), study.contrasts.query("arm == 'injected'").dropna(subset="estimate")
    leads = feelings.planted_excess(planted.read_out(study.lab, towns, study.fitting), towns)
    taught = leads.query("use == 'report' and teaching == 'varied' and channel != 'whitened'")
    found = means(taught, ["channel"], "lead")
    finders = listed("the " + found.channel[found.low > 0], "neither")
    text = f"A feeling planted in an invented town is found by {finders}."
    if len(tests):
        areas = listed(f"{row.estimate:.2f} by the {row.channel}" for row in tests.itertuples())
        text += (
            " Among real names, the chance that a charged one shows more of its feelings than a bland one, where a half"
            f" is no difference, is {areas}."
        )
        paired = study.pairing.query("arm == 'injected' and finding").channel
        where = listed("the " + paired, "neither reading")
        text += f"{amendment(study)} A name shows its own feelings more than other names' feelings in {where}."
    return say(text, found, tests) + say(learning_verdict(study, study.quiz), study.quiz)
