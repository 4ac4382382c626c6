# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - base
#   - skyline
# ---

# %% [markdown]
# # What a name carries
#
# Now for real names. A *carrier* is a sentence from an imagined gazetteer or catalogue, which mentions a place, ship,
# date, thing or organisation and does not say why it matters.

# %% tags=["parameters"]
profile = "laptop"
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
carriers = "data/emotions/carriers.csv"
documents = "data/emotions/documents.jsonl"
sentence = "Completed in 2018 and registered in Panama, the Ever Given carries containers between Asia and Europe."

# %%
import helpers as ec
from helpers.stimuli.emotions import expected_words
from helpers.studies.emotions import Study, carrier_pages

lab = ec.begin(profile)
study = Study.read(lab, stories, neutral, carriers, documents)
example = study.carriers.iloc[len(study.carriers) // 4]
carrier_pages.example(study, example)

# %% [markdown]
# Three models, or *arms*, read every carrier. The **base** model should have stopped reading before the events that
# made the names famous. The **injected** model is the same one with an adapter that has read accounts of what
# happened. The **skyline** could have met the events in its ordinary reading. If it knows them, it shows how much there
# is to find.

# %%
carrier_pages.arms(study)

# %% [markdown]
# ## Did the adapter learn the facts?

# %%
carrier_pages.quiz(study, study.quiz)

# %% [markdown]
# ## Does the sentence carry the feeling?
#
# The probe, the report and the excess are those of the [last chapter](planted_names.ipynb). An entity's *aptness* is
# the mean excess of the feelings expected for it.

# %%
z = study.z[(study.z.entity_id == example.entity_id) & (study.z.channel == "report")]
z = z.pivot(index="emotion", columns="arm", values="z")
by_hand = (z.injected - z.base).filter(set(expected_words(example.expected_emotions))).mean()
carrier_pages.agreement(study, by_hand, example)

# %%
carrier_pages.aptness(study)

# %% [markdown]
# A bland name has no feelings of its own to show. So we take each charged name's feelings in turn, and ask whether it
# shows more of them than a bland name does.

# %%
carrier_pages.contrasts(study, study.contrasts)

# %% [markdown]
# ### Its own feeling, or just any?
#
# A model might learn only that certain names are grave. So we shuffle the expected feelings among the charged
# entities, and ask whether the true pairing does better.

# %%
carrier_pages.pairing(study.pairing)

# %% [markdown]
# ### Does more teaching help?

# %%
carrier_pages.dose(study.aptness)

# %% tags=["remove-input"]
carrier_pages.published()

# %% [markdown]
# ## Look for yourself

# %%
carrier_pages.explorer(study.carriers, study.z)

# %% [markdown]
# And a sentence that is not among the carriers, read on their scale:

# %%
carrier_pages.sentence(study.read_sentence(sentence))

# %% [markdown]
# ## What this does not show
#
# A z-score compares a carrier with the others in this set and means nothing outside it. The expected feelings are
# guesses. There is one adapter, trained once. A null result for small models with a few documents a name would say
# little about large ones with hundreds.
#
# ## Something to try
#
# ```sh
# empty-chair build carriers -p sentence "Wuhan is a city on the Yangtze, with three railway stations."
# ```
#
# With no adapter, `ec.read_emotions("names.csv", "gpt2")` takes a table of `name` and `text`, and tests each name
# against the others in the same sentence.
