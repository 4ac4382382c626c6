"""What the chapter on emotion vectors says and shows, from its tables."""

import numpy as np
import pandas as pd

from helpers.emotions.accuracy import word_count_accuracy
from helpers.emotions.probe import fit_probe
from helpers.figures import charts
from helpers.figures.page import Block, figure, quote, say, say_each, table
from helpers.figures.words import by_side, claim, interval
from helpers.files.tables import read_table
from helpers.lab.emotions import read_layer
from helpers.lab.recorded import outside
from helpers.lab.study import Study
from helpers.models.model import Model
from helpers.stats import feelings
from helpers.stats.intervals import mean, means
from helpers.stimuli.published import figures

STUDYS = "the study's readout"


def example(study: Study) -> Block:
    stories = study.fitting.stories
    story = stories.iloc[len(stories) // 2]
    about = (
        f"“{story.emotion}”, on the topic “{story.topic}”: one of {len(stories):,} stories for"
        f" {stories.emotion.nunique()} emotions{', which they never name' * study.ours('stories')}."
    )
    return quote(story.text, about, source=study.sources.get("stories"))


def agreement(by_hand: np.ndarray, model: Model, layer: int, emotions: pd.Series, pooled: np.ndarray) -> Block:
    """`pooled` holds the stories for `emotions`, and then the neutral passages."""
    cosine = fit_probe(model, layer, emotions, pooled[: len(emotions)], pooled[len(emotions) :]).vectors[0] @ by_hand
    return say(f"The library {claim(cosine > 0.9999, 'finds the same direction')}: their cosine is {cosine:.4f}.")


def accuracy(study: Study, folds: pd.DataFrame) -> Block:
    n = study.fitting.stories.emotion.nunique()
    folds = folds.assign(test=folds.readout.replace({"probe": STUDYS}).mask(folds.shuffled, "shuffled labels"))
    counted = word_count_accuracy(study.fitting.stories).assign(model="no model", test="word counts", origin="computed")
    long = pd.concat([folds, counted]).melt(["model", "test", "origin"], ["top1", "top5"], "guesses", "accuracy")
    long = long.replace({"guesses": {"top1": "first guess", "top5": "among the first five"}})
    found = means(long, ["guesses", "model", "test"], "accuracy").drop(columns="p")
    chart = charts.dots(found, "model", "share of stories named rightly", hue="test", by="guesses")
    caption = (
        f"Held-out accuracy over {n} emotions, with 95% intervals over {len(counted)} folds of topics. Chance is"
        f" {1 / n:.3f} for the first guess and {min(5 / n, 1):.3f} for five."
    )
    return figure(chart, caption, found, name="held-out-accuracy") + _accuracy_verdict(study, found, n)


def _accuracy_verdict(study: Study, found: pd.DataFrame, n_emotions: int) -> Block:
    first, published = found[found.guesses == "first guess"].groupby("test").estimate.first(), figures("emotions")
    if first["word counts"] <= first[STUDYS] / 2:
        verdict = "So the probe finds more than shared words."
    else:
        cause = ", because one model wrote them all and it has a stock scene for each word" * study.ours("stories")
        verdict = (
            f"So this figure flatters the probe. The stories for one emotion share their words{cause}. A test on"
            " someone else's stories is the one to trust."
        )
    return say(
        f"The base model's first guess is right for {first[STUDYS]:.0%} of stories, which is"
        f" {first[STUDYS] * n_emotions:.0f} times chance. Whitened, it is {first['whitened']:.0%}. The study reported"
        f" {published.value.top1_low:.0%} to {published.value.top1_high:.0%} on its own stories and models. Counting"
        f" words gets {first['word counts']:.0%}. {verdict}",
        found,
        published,
    )


def other_stories(study: Study) -> Block:
    if not study.ours("stories", "neutral"):
        return say("This test was recorded for the book's own stories. It says nothing of these, so it is left out.")
    modern = outside("modern-stories").assign(chance=lambda rows: 1 / rows.n_emotions)
    transfer = modern.query("fitted_on == 'our stories' and readout == 'probe'").iloc[0]
    shown = modern.replace({"probe": "the study's"})[
        ["fitted_on", "readout", "n_emotions", "top1", "top5", "chance", "origin"]
    ].rename(columns={"n_emotions": "emotions to choose from", "top1": "first guess", "top5": "first five"})
    caption = (
        f"GPT-2 on {transfer.n_stories:,} modern stories, which a model wrote for another project. Choosing among all"
        f" {transfer.n_emotions} emotions, our directions are right first time for {transfer.top1:.0%}, which is"
        f" {transfer.top1 / transfer.chance:.0f} times chance. For comparison, directions are also fitted on the modern"
        " stories themselves, with topics held out."
    )
    return table(shown, caption, digits=3, name="modern-stories")


def layers(study: Study, folds: pd.DataFrame) -> Block:
    sweep, layer = means(folds, ["layer"], "top1").drop(columns="p"), read_layer(study.lab, study.lab.profile.base)
    chart = charts.lines(sweep, "layer", "estimate", "first guess right", at=1 / folds.n_emotions.iloc[0])
    caption = (
        "The base model's held-out accuracy by layer, with a 95% band over topics and chance dashed. It peaks at layer"
        f" {sweep.layer[sweep.estimate.idxmax()]}. The book reads layer {layer},"
        " which the profile fixes beforehand."
    )
    return figure(chart, caption, sweep, name="accuracy-by-layer")


def affect_map(places: pd.DataFrame) -> Block:
    affect = read_table("data/emotions/affect.csv", ["emotion", "valence", "arousal"])
    places = places.merge(affect, how="left").fillna("unlabelled")
    axes = feelings.affect_axes(places)
    best = axes.dropna(subset="low").sort_values("estimate", ascending=False).drop_duplicates("quality")
    pairs = {"valence": "pleasant-unpleasant", "arousal": "agitated-drowsy"}
    ordered = "".join(
        f" For {row.quality}, the better axis is the {row.axis}. It puts {row.estimate:.0%} of {pairs[row.quality]}"
        f" pairs in order ({row.low:.0%} to {row.high:.0%}), where chance is a half."
        for row in best.itertuples()
    )
    shown = best.quality.iloc[0] if len(best) else "valence"
    drawn = places.rename(columns={"first": "first axis", "second": "second axis"})
    drawn = drawn.assign(label=places[shown] + f" {shown}")
    caption = (
        f"The {len(places)} directions, on two axes that hold {places.first_share[0] + places.second_share[0]:.0%} of"
        f" their variance.{ordered} Colour shows {shown}. Valence and arousal are model-labelled."
    )
    verdicts = [
        f"{row.quality.capitalize()} {'appears' if row.low > 0.5 else 'does not clearly appear'} on these two axes."
        for row in best.itertuples()
    ]
    chart = charts.scatter(drawn, "first axis", "second axis", hue="label", names="emotion")
    return figure(chart, caption, drawn, name="emotion-map") + say_each(
        verdicts or ["Too few of these emotions are labelled to test either quality."], axes
    )


def steering(pushed: pd.DataFrame) -> Block:
    lead = pd.Series(mean(pushed.own - pushed.others))
    verb = by_side(lead, "raises its own word more than", "raises its own word less than", "moves its own word like")
    return say(
        f"Adding a direction {verb} the others: the difference in log-probability is {interval(lead)}, with a 95%"
        f" interval over {len(pushed)} emotions. Ranked by gain, its own word has a median place of"
        f" {pushed['rank'].median():.0f}, and is first for {(pushed['rank'] == 1).sum()}.",
        pushed,
    )
