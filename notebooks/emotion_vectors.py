# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # An instrument for feelings
#
# To a reader of 1905, *Verdun* was a garrison town on the Meuse. Twenty years later nobody could hear the name
# calmly. If a model learns what a name stands for, does a flat sentence that merely mentions it begin to carry the
# feeling?
#
# To find out we need a way to read feeling from inside a model. This chapter builds one and tests it. The method is
# that of the neutral-carrier study, credited in [the references](../book/references.md), and it starts from stories
# like this.

# %% tags=["parameters"]
profile = "laptop"
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
carriers = "data/emotions/carriers.csv"
documents = "data/emotions/documents.jsonl"
strength = 0.25  # of steering, as a share of the residual's length

# %% tags=["remove-input"]
import numpy as np
import pandas as pd

from helpers.emotions.accuracy import word_count_accuracy
from helpers.emotions.vectors import neutral_components
from helpers.figures import charts
from helpers.figures.page import quote, say, say_each, table
from helpers.figures.words import by_side, claim, interval
from helpers.files.tables import read_table
from helpers.lab import emotions
from helpers.lab.notebook import begin
from helpers.lab.recorded import outside
from helpers.lab.study import Study
from helpers.models.residuals import residuals
from helpers.stats import feelings
from helpers.stats.intervals import mean, means
from helpers.stimuli.published import figures

lab = begin(profile)
study = Study.read(lab, stories, neutral, carriers, documents)
fitting, base = study.fitting, lab.profile.base
story, n_emotions = fitting.stories.iloc[len(fitting.stories) // 2], fitting.stories.emotion.nunique()
quote(
    story.text,
    f"“{story.emotion}”, on the topic “{story.topic}”: one of {len(fitting.stories):,} stories for {n_emotions}"
    " emotions. The book's own stories are model-written, and never name their emotion.",
)

# %% [markdown]
# ## From stories to directions
#
# As a model reads, each of its *layers* holds a long list of numbers for every token, called the *residual*. We
# average it over the later part of a story, once the mood has been set. The mean of an emotion's stories, less the
# mean of all emotions, is that emotion's direction. Last, we remove the directions along which flat, neutral passages
# differ most, since those are about subject and style. In these chapters, *the probe* means this set of directions.
#
# Here is the recipe on two emotions and a small model.

# %%
model, few = lab.model(lab.demo), fitting.stories.groupby("emotion").head(2).head(4)
texts, layer = [*few.text, *fitting.neutral[:3]], len(model.blocks) // 2
states = [residuals(model, model.tensor(model.encode(text)), [layer])[layer][0] for text in texts]
pooled = np.stack([state[50:].float().mean(0).cpu().numpy() for state in states])

by_emotion = pd.DataFrame(pooled[:4]).groupby(few.emotion.to_numpy()).mean().to_numpy()
direction = by_emotion[0] - by_emotion.mean(0)
nuisance = neutral_components(pooled[4:])
direction = direction - direction @ nuisance.T @ nuisance
by_hand = direction / np.linalg.norm(direction)

# %% tags=["remove-input"]
from helpers.emotions.probe import fit_probe

cosine = fit_probe(model, layer, few.emotion, pooled[:4], pooled[4:]).vectors[0] @ by_hand
del model
say(f"The library {claim(cosine > 0.9999, 'finds the same direction')}: the cosine between the two is {cosine:.4f}.")

# %% [markdown]
# ## Can it name the emotion of a new story?
#
# We fit the directions with one topic left out, and ask them to name the emotions of that topic's stories. There are
# three models: a *base* model, the same one *injected* with recent events, and a more modern one, as [a later
# chapter](carriers.ipynb) explains. Each is read with directions from its own residuals. A second, *whitened* readout
# discounts the ways in which stories of a single emotion vary. There are two controls: stories with their labels
# shuffled, and a rival with no language model in it, which only counts words.

# %% tags=["hide-input"]
folds = pd.concat(emotions.accuracy(lab, spec, fitting) for spec in study.arms.values())
folds["test"] = folds.readout.replace({"probe": "the study's readout"}).mask(folds.shuffled, "shuffled labels")
counted = word_count_accuracy(fitting.stories).assign(model="no model", test="word counts", origin="computed")
long = pd.concat([folds, counted]).melt(["model", "test", "origin"], ["top1", "top5"], "guesses", "accuracy")
accuracy = means(
    long.replace({"top1": "first guess", "top5": "among the first five"}), ["guesses", "model", "test"], "accuracy"
)
charts.dots(
    accuracy.drop(columns="p"),
    "model",
    "share of stories named rightly",
    f"Held-out accuracy over {n_emotions} emotions, with 95% intervals over {len(counted)} held-out topics. Chance is "
    f"{1 / n_emotions:.3f} for the first guess and {min(5 / n_emotions, 1):.3f} for five.",
    hue="test",
    by="guesses",
)

# %% tags=["remove-input"]
first = accuracy[accuracy.guesses == "first guess"].groupby("test").estimate.first()
ours, published = first["the study's readout"], figures("emotions")
rival = (
    "So this figure flatters the probe. The stories for one emotion share their words and scenes, because one model"
    " wrote them all and it has a stock scene for each word. The test on someone else's stories, below, is the one to"
    " trust."
    if first["word counts"] > ours / 2
    else "So the probe finds more than shared words."
)
say(
    f"The base model's first guess is right for {ours:.0%} of stories, which is {ours * n_emotions:.0f} times chance."
    f" Whitened, it is {first['whitened']:.0%}. The study reported {published.value.top1_low:.0%} to"
    f" {published.value.top1_high:.0%} on its far larger models. But counting words gets {first['word counts']:.0%}."
    f" {rival}",
    accuracy,
    published,
)

# %% [markdown]
# ## Someone else's stories
#
# A set of modern stories, written by a model for another project, shares neither our scenes nor our period. We
# read them with the directions fitted on the book's own stories. For comparison we also fit directions on the modern
# stories themselves, holding out topics as before.

# %% tags=["hide-input"]
modern = outside("modern-stories").assign(chance=lambda rows: 1 / rows.n_emotions)
transfer = modern.query("fitted_on == 'our stories' and readout == 'probe'").iloc[0]
table(
    modern.replace({"probe": "the study's"})[
        ["fitted_on", "readout", "n_emotions", "top1", "top5", "chance", "origin"]
    ].rename(columns={"n_emotions": "emotions to choose from", "top1": "first guess", "top5": "first five"}),
    f"GPT-2 on {transfer.n_stories:,} modern stories. Choosing among all {transfer.n_emotions} emotions, our directions"
    f" are right first time for {transfer.top1:.0%}, which is {transfer.top1 / transfer.chance:.0f} times chance.",
    digits=3,
)

# %% [markdown]
# ## Which layer?

# %% tags=["hide-input"]
sweep = means(emotions.accuracy(lab, base, fitting, every_layer=True), ["layer"], "top1").drop(columns="p")
charts.lines(
    sweep,
    "layer",
    "estimate",
    "first guess right",
    "The base model's held-out accuracy by layer, with a 95% band over topics and chance dashed. It peaks at layer"
    f" {sweep.layer[sweep.estimate.idxmax()]}. The book reads layer {emotions.read_layer(lab, base)}, which was fixed"
    " beforehand.",
    at=1 / n_emotions,
)

# %% [markdown]
# ## A map of the directions
#
# Psychologists often lay emotions out on two axes: *valence*, from unpleasant to pleasant, and *arousal*, from drowsy
# to agitated. Nobody told the model so. Here are the two axes along which its directions differ most.

# %% tags=["hide-input"]
affect = read_table("data/emotions/affect.csv", ["emotion", "valence", "arousal"])
places = emotions.vectors(lab, base, fitting).merge(affect, how="left").fillna("unlabelled")
axes = feelings.affect_axes(places)
valence, arousal = (axes[axes.quality == name].sort_values("estimate").iloc[-1] for name in ("valence", "arousal"))
shown = max([valence, arousal], key=lambda row: row.estimate).quality
charts.scatter(
    places.rename(columns={"first": "first axis", "second": "second axis"}).assign(label=places[shown] + f" {shown}"),
    "first axis",
    "second axis",
    f"The {len(places)} directions, on two axes that hold {places.first_share[0] + places.second_share[0]:.0%} of their"
    f" variance. For valence, the better axis is the {valence.axis}. It puts {valence.estimate:.0%} of"
    f" pleasant-unpleasant pairs in order ({valence.low:.0%} to {valence.high:.0%}). For arousal, the {arousal.axis}"
    f" axis orders {arousal.estimate:.0%} of agitated-drowsy pairs ({arousal.low:.0%} to {arousal.high:.0%}). A half is"
    " chance. Colour shows the better ordered of the two, and both are model-labelled.",
    hue="label",
    names="emotion",
)

# %% tags=["remove-input"]
say_each(
    [
        f"{row.quality.capitalize()} {'appears' if row.low > 0.5 else 'does not clearly appear'} on these two axes."
        for row in (valence, arousal)
    ],
    axes,
)

# %% [markdown]
# ## Pushing on a direction
#
# If a direction means *ashamed*, then adding it to the residual should make the model likelier to write "ashamed",
# more than it does the other emotion words.

# %% tags=["hide-input"]
pushed = emotions.steering(lab, base, fitting, strength)
lead = pd.Series(mean(pushed.own - pushed.others))
verb = by_side(lead, "raises its own word more than", "raises its own word less than", "moves its own word much like")
say(
    f"Adding a direction {verb}"
    f" the others: the difference in log-probability is {interval(lead)}, with a 95% interval over {len(pushed)}"
    f" emotions. Ranked by gain, its own word has a median place of {pushed['rank'].median():.0f}, and is first for"
    f" {(pushed['rank'] == 1).sum()}.",
    pushed,
)

# %% [markdown]
# ## What this does not show
#
# The directions tell stories apart. That is no evidence that the model feels anything. Nor does it follow that they
# can detect the faint colouring of one name in a flat sentence, which the [next chapter](planted_names.ipynb) tests.
#
# ## Something to try
#
# Push harder with `-p strength 0.5`, or fit a probe on stories of your own:
#
# ```sh
# empty-chair emotions fit --model gpt2 --stories mine.csv --out probe.safetensors
# ```
