"""What the chapter on planted names says and shows, from its tables."""

import pandas as pd

from helpers.figures import charts
from helpers.figures.page import Block, figure, quote, say, say_each
from helpers.figures.words import by_side, claim, interval, listed, signed
from helpers.stats import feelings
from helpers.stats.intervals import means, shares
from helpers.stats.quizzes import chosen_rightly
from helpers.studies.emotions.towns import FEELINGS, planted_documents

POOLINGS = {"sentence": "over the sentence", "last": "last token", "name": "at the name"}


def example(town: pd.Series) -> Block:
    lessons = "\n".join(map(" ".join, planted_documents(town.to_frame().T)[1:3]))
    return quote(
        f"{lessons}\n\n{town.carrier}",
        "Two of the sentences that are taught, and the flat one (the carrier) that is then read, all from templates.",
    )


def recall(scores: pd.DataFrame, names: pd.DataFrame) -> Block:
    quiz = scores.merge(names, left_on="item", right_on="entity_id")
    answers = chosen_rightly(quiz.assign(model=quiz.arm), quiz.kind == quiz.expected_emotions)
    recalled = shares(answers, ["teaching", "arm"], "right")
    taught = recalled[recalled.arm == "injected"].set_index("teaching").estimate
    chart = charts.dots(recalled, "teaching", "share of names given the right feeling", hue="arm", at=1 / len(FEELINGS))
    caption = (
        f"Asked to finish a sentence that it was taught, {scores.model.iloc[0]} with the adapter picks the right one of"
        f" {len(FEELINGS)} feelings for {taught.fixed:.0%} of the fixed names and {taught.varied:.0%} of the varied."
        f" Bars are 95% intervals over names, {len(names)} in all. The dashed line is chance."
    )
    return figure(chart, caption, recalled, name="planted-recall")


def agreement(by_hand: float, leads: pd.DataFrame, town: pd.Series) -> Block:
    excess = leads.set_index(["channel", "entity_id"]).excess["report", town.entity_id]
    same = claim(abs(excess - by_hand) < 1e-6, "The library gives the same excess")
    return say(f"{same} for “{town.expected_emotions}” at {town.entity}: {signed(excess)}.", leads)


def channels(leads: pd.DataFrame) -> Block:
    found = means(leads[leads.use == "report"], ["channel", "teaching"], "lead")
    chart = charts.dots(found, "channel", "excess z: own feeling − the other feelings", hue="teaching")
    caption = (
        "How far the planted feeling stands out in each channel, at the study's layer and pooling. Bars are 95%"
        f" intervals over {found.n.min()} reporting names. The untaught names are noise, and should lie at zero."
    )
    taught = found[found.teaching != "untaught"].replace({"channel": {"whitened": "whitened readout"}})
    taught["verdict"] = [by_side(row, "recovers", "points away from", "does not show") for row in taught.itertuples()]
    verdicts = [
        f"The {channel} {verdict} the feeling after"
        f" {listed(f'{row.teaching} teaching, {interval(row)}' for row in rows.itertuples())}."
        for (channel, verdict), rows in taught.groupby(["channel", "verdict"], sort=False)
    ]
    return figure(chart, caption, found, name="planted-channels") + say_each(verdicts, found)


def search(searched: pd.DataFrame, leads: pd.DataFrame) -> Block:
    tried = means(searched[searched.use == "choose"], ["teaching", "pooling", "layer"], "lead")
    tried = tried.replace({"pooling": POOLINGS})
    label = "excess z: own feeling − the others"
    chart = charts.lines(tried, "layer", "estimate", label, hue="pooling", by="teaching", at=0)
    caption = (
        f"The probe at every layer and pooling, on the {tried.n.min()} choosing names for each teaching, with 95%"
        f" bands. Among {len(tried)} settings, some would look good by luck."
    )
    return figure(chart, caption, tried, name="planted-search") + _search_verdict(searched, leads)


def _search_verdict(searched: pd.DataFrame, leads: pd.DataFrame) -> Block:
    best = feelings.best_setting(searched)
    chosen = searched[(searched.teaching == best.teaching) & (searched.channel == best.channel)]
    held = means(chosen, ["use"], "lead").set_index("use").loc["report"]
    usual = leads.lead[(leads.use == "report") & (leads.teaching == best.teaching) & (leads.channel == "probe")].mean()
    helped = held.low > usual
    return say(
        f"The setting that stands clearest of its error is {best.teaching} teaching, with {chosen.pooling.iloc[0]}"
        f" pooling at layer {chosen.layer.iloc[0]}, which gives {interval(best)} on the choosing names. On the"
        f" reporting names, which had no part in the choice, it gives {interval(held)}. That is"
        f" {'above' if helped else 'not clearly above'} the {signed(usual)} of the study's own setting, so the search"
        f" {'helped' if helped else 'did not help'}.",
        chosen,
    )
