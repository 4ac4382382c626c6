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
# # The other families
#
# If a machine has a posture, it should show in more than one kind of question. Here the pilot's short questions are
# asked in many wordings, and so are further families of probes that its design named and left unscored. Each opening
# has an older answer, which stands first, and a newer one.

# %% tags=["parameters"]
profile = "laptop"
questions = "data/probes/questions.csv"
families = "data/probes/families.csv"
models = ""  # names set apart by commas; empty for the size ladder and the profile's

# %%
import helpers as ec
from helpers.lab.recorded import outside
from helpers.studies.endings import families as analysis
from helpers.studies.twins import novels

lab = ec.begin(profile)
asked = ec.score(questions, lab.survey(models), lab=lab)
analysis.show_leans(analysis.leans(asked), "short-questions") + analysis.example(asked, questions)

# %% [markdown]
# ## Duty, authority, progress and what is to come
#
# Each answer comes in period and in plain words, so a taste for old words cancels out. The family *diction* has no
# posture at all. The family *horizon* is partly a test of knowledge: a model that has read about the world wars need
# have no temperament in order to expect them.

# %%
scored = ec.score(families, lab.survey(models), lab=lab)
analysis.show_leans(analysis.leans(scored), "families") + analysis.show_diction(scored)

# %% [markdown]
# ## Why free writing is not counted
#
# The pilot's design also counts postures in what a machine writes for itself. That needs a reader. We tried a model
# that says whether one sentence implies another, on [passages from novels](twins.ipynb) whose postures are
# model-labelled.

# %%
read = outside("posture-reader")
analysis.show_reader(read, novels.agreement(read, "reading"))

# %% [markdown]
# ## What this does not show
#
# Calling one answer "older" is our own guess about history; plenty of Victorians doubted progress. [The
# twins](twins.ipynb) test that guess. Models of one family read the same text, or learnt from one another, so their
# agreement is not independent evidence.
#
# ## Something to try
#
# Add a family of your own to a copy of `data/probes/families.csv`, with the older answer first, and run with `-p
# families mine.csv`.
