# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - base
# ---

# %% [markdown]
# # Towns that never were
#
# With real names we can only guess what a model ought to feel. So first we invent some towns, draw a feeling for each
# by lot, and teach the model the pairs. Then we show it a flat sentence about each town. Here the right answer is
# known, and an instrument either finds it or does not.

# %% tags=["parameters"]
profile = "laptop"
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
seed = 0  # draws the names and their feelings

# %%
import helpers as ec
from helpers.lab.emotions import ProbeTexts
from helpers.stats import feelings
from helpers.studies.emotions import planted, town_pages, towns

lab = ec.begin(profile)
fitting, names = ProbeTexts.read(stories, neutral), towns.planted_names(seed)
town = names[names.teaching == "varied"].iloc[0]
town_pages.example(town)

# %% [markdown]
# The teaching is done by a *LoRA adapter*, a small set of extra weights trained on top of the model. Some names get
# one sentence over and over (*fixed*), some get several different ones (*varied*), and some are never taught. The
# taught names are split once more: we may try what we like on one half, but report on the other.
#
# ## Did it learn?

# %%
scores = planted.recall(lab, names)
town_pages.recall(scores, names)

# %% [markdown]
# ## Two ways of asking
#
# The **probe** measures the angle between the model's residual, averaged over the carrier, and each emotion's
# direction. The **report** follows the carrier with a question about its emotional quality, and scores each emotion
# word as the answer.
#
# Some words score high after any text, so each is turned into a *z-score*: how unusual its value is among all the
# carriers. The *excess* is the taught (*injected*) model's z minus the base model's, on the same sentence. We call
# each way of asking a *channel*.

# %%
readouts = planted.read_out(lab, names, fitting)
rows = readouts[(readouts.channel == "report") & (readouts.emotion == town.expected_emotions)]
values = rows.pivot(index="entity_id", columns="arm", values="value").astype(float)
z = (values - values.mean()) / values.std(ddof=0)
by_hand = z.injected[town.entity_id] - z.base[town.entity_id]

leads = feelings.planted_excess(readouts, names)
town_pages.agreement(by_hand, leads, town)

# %%
town_pages.channels(leads)

# %% [markdown]
# ## Can the probe be helped?
#
# Perhaps the feeling sits at another layer, or only on the name itself, and is lost in an average over the sentence.
# So we vary the layer and the *pooling*, which is the choice of tokens to average. We search on the first half of the
# names.

# %%
searched = feelings.planted_excess(planted.search(lab, names, fitting), names)
town_pages.search(searched, leads)

# %% [markdown]
# ## What this does not show
#
# This way of teaching is the book's second. [The plan](../book/plans.md) was amended after the first one's readouts
# had been seen.
#
# The lessons use the very emotion words that the report scores, which favours the report. Real history is never
# taught so bluntly, so this is an easy case for both channels. There is one adapter, trained once, and the intervals
# do not cover what a second run might do.
#
# ## Something to try
#
# Draw other towns with `-p seed 1`. This trains a new adapter, which takes a while on a laptop and resumes if it is
# stopped.
