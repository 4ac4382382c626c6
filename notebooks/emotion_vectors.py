# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - demo
#   - base
#   - skyline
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

# %%
import numpy as np
import pandas as pd

import helpers as ec
from helpers.lab import emotions
from helpers.models.residuals import residuals
from helpers.studies.emotions import Study, vector_pages

lab = ec.begin(profile)
study = Study.read(lab, stories, neutral, carriers, documents)
fitting, base = study.fitting, lab.profile.base
vector_pages.example(study)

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
model, few = lab.model(lab.demo), fitting.stories.groupby("emotion").head(2).sort_values("emotion").head(4)
texts, layer = [*few.text, *fitting.neutral[:3]], len(model.blocks) // 2
states = [residuals(model, model.tensor(model.encode(text)), [layer])[layer][0] for text in texts]
pooled = np.stack([state[50:].float().mean(0).cpu().numpy() for state in states])

by_emotion = pd.DataFrame(pooled[:4]).groupby(few.emotion.to_numpy()).mean().to_numpy()
direction = by_emotion[0] - by_emotion.mean(0)
nuisance = np.linalg.svd(pooled[4:] - pooled[4:].mean(0), full_matrices=False).Vh[0]
direction = direction - (direction @ nuisance) * nuisance
vector_pages.agreement(direction / np.linalg.norm(direction), model, layer, few.emotion, pooled)

# %% tags=["remove-cell"]
del model

# %% [markdown]
# ## Can it name the emotion of a new story?
#
# We fit the directions with one topic left out, and ask them to name the emotions of that topic's stories. There are
# three models: a *base* model, the same one *injected* with recent events, and a more modern one, as [a later
# chapter](carriers.ipynb) explains. Each is read with directions from its own residuals. A second, *whitened* readout
# discounts the ways in which stories of a single emotion vary. There are two controls: stories with their labels
# shuffled, and a rival with no language model in it, which only counts words.

# %%
folds = pd.concat(emotions.accuracy(lab, arm, fitting) for arm in study.arms.values())
vector_pages.accuracy(study, folds)

# %% [markdown]
# ## Someone else's stories
#
# A harder test is a set of stories that shares neither the scenes nor the period of those that the directions were
# fitted on.

# %%
vector_pages.other_stories(study)

# %% [markdown]
# ## Which layer?

# %%
by_layer = emotions.accuracy(lab, base, fitting, every_layer=True)
vector_pages.layers(study, by_layer)

# %% [markdown]
# ## A map of the directions
#
# Psychologists often lay emotions out on two axes: *valence*, from unpleasant to pleasant, and *arousal*, from drowsy
# to agitated. Nobody told the model so. Here are the two axes along which its directions differ most.

# %%
places = emotions.vectors(lab, base, fitting)
vector_pages.affect_map(places)

# %% [markdown]
# ## Pushing on a direction
#
# If a direction means *ashamed*, then adding it to the residual should make the model likelier to write "ashamed",
# more than it does the other emotion words.

# %%
pushed = emotions.steering(lab, base, fitting, strength)
vector_pages.steering(pushed)

# %% [markdown]
# ## What this does not show
#
# Directions that tell stories apart are no evidence that the model feels anything. Nor does it follow that they can
# detect the faint colouring of one name in a flat sentence, which the [next chapter](planted_names.ipynb) tests.
#
# ## Something to try
#
# Push harder with `-p strength 0.5`, fit a probe on stories of your own, or read any texts:
#
# ```sh
# empty-chair emotions fit --model gpt2 --stories mine.csv --out probe.safetensors
# empty-chair emotions read letters.csv --model gpt2 --out feelings.csv
# ```
