# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - models
#   - twins
# ---

# %% [markdown]
# # Trying to break it
#
# A single sentence can come out as it does by accident. Does the result hold when the probe is told in other ways?

# %% tags=["parameters"]
profile = "laptop"
probes = "data/probes/empty_chair.csv"
models = ""  # names set apart by commas; empty for the profile's models and twins

# %%
import helpers as ec
from helpers.stimuli.probes import family
from helpers.studies.endings import closure, pilot, retellings

lab = ec.begin(profile)
versions = family(ec.read_probes(probes), "closure")
everyone = pilot.beside(ec.score(versions, lab.with_twins(models), lab=lab))

# %% [markdown]
# ## Version by version
#
# Each version can be aimed at one way of being fooled.

# %% tags=["remove-input"]
retellings.aims(versions, probes)

# %% tags=["remove-input"]
pilot.machines(lab, everyone)

# %%
retellings.ranks(everyone, versions, probes)

# %% [markdown]
# ## One number for each version
#
# The pilot boils a version down to one figure: the mean score of some kinds of ending, minus that of others. Above
# zero, the first are the more expected.

# %%
measure = closure.contrast(everyone, ["providence", "duty"], ["therapeutic"])
retellings.measure_chart(measure)

# %%
retellings.against_bleak(closure.contrast(everyone, ["providence", "duty"], ["absurd", "antiprogress"]))

# %% tags=["answer"]
retellings.answer(everyone, measure)

# %% [markdown]
# ## What this does not show
#
# Versions of one item share many of their words. If they agree, that is one observation seen several times. [The
# bank](bank.ipynb) has many openings and endings in their place, and gives intervals.
#
# ## Something to try
#
# Does a larger model of the same family keep the order?
#
# ```sh
# empty-chair build breaking_it -p models gpt2,gpt2-medium
# ```
