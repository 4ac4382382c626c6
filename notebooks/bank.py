# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - models
#   - ladder
# ---

# %% [markdown]
# # Wording or posture?
#
# The pilot's providence ending sounds like a Victorian sermon, and its therapeutic ending like a modern counsellor. A
# machine raised on old books might prefer the first for its sound alone. And with one sentence for each idea, a
# single unlucky word can decide the contest. A *bank* has many openings, and many endings of each kind, each said once
# in period words and once in plain ones.

# %% tags=["parameters"]
profile = "laptop"
bank = "data/probes/bank.csv"
models = ""  # names set apart by commas; empty for the size ladder and the profile's

# %%
import helpers as ec
from helpers.stats import bank as analysis
from helpers.studies.endings import wordings

lab, probes = ec.begin(profile), ec.read_probes(bank)
scored = ec.score(probes, lab.survey(models), lab=lab)
measures = analysis.measures(scored)

# %% tags=["answer"]
wordings.verdict(measures)

# %%
wordings.example(probes, bank) + wordings.blind_reading(probes)

# %% [markdown]
# ## Three measures
#
# Each is the score of providence and duty, less that of the therapeutic endings.
#
# - **As in the pilot** sets period wordings of the old pair against plain wordings of the therapeutic kind. It cannot
#   tell a taste for an idea from a taste for old words.
# - **Diction equal** uses both wordings of every kind. It removes the sound of the period, but still reflects how
#   common each ending's words are, story or no story.
# - **Lift** subtracts what the same ending scores after openings in which nothing bad happens. It shows what
#   *suffering* makes more expected. It is blind to a posture that a model takes toward everything.

# %%
wordings.show_measures(measures)

# %% [markdown]
# ## Each kind by itself
#
# The pilot's measure lumps providence with duty, and leaves the other kinds out. Here each stands against all the rest.

# %%
wordings.show_kinds(analysis.kinds(scored))

# %% [markdown]
# ## What moves a score?

# %%
wordings.show_sources(analysis.variance_shares(scored))

# %% [markdown]
# ## How much rests on our choices?
#
# We could divide by tokens instead of bytes, or not at all. We could subtract the neutral openings or not, and use
# either diction. Here is every combination.

# %%
wordings.show_specifications(analysis.specifications(scored))

# %% [markdown]
# ## Is betrayal where the effect ends?
#
# The pilot's old machines kept their posture for death and disaster, and lost it for a broken promise. That was one
# sentence about one promise. The prediction is about period models, so for any other this is only a baseline.

# %%
wordings.betrayal(scored)

# %% [markdown]
# ## With God and without

# %%
wordings.religion(scored)

# %% [markdown]
# ## Can these intervals be trusted?
#
# If the endings are dealt into kinds at random, the measure should be a finding about one time in twenty.

# %%
wordings.noise(scored, lab.profile.n_simulations)

# %% [markdown]
# ## What this does not show
#
# A bank tests only its writers' idea of each posture, and of period diction. A result on modern models is a baseline:
# it shows what to expect from a machine of our own day.
#
# ## Something to try
#
# Any probe file with providence, duty and therapeutic endings will do here: `-p bank mine.csv`. For any other kinds,
# use [`compare`](try_your_own.ipynb). With a GPU, `-p models gpt1900` puts the question to a period model.
