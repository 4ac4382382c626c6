# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - models
#   - ladder
#   - base
#   - skyline
# ---

# %% [markdown]
# # The Empty Chair
#
# *What does a language model inherit from the period it read?*
#
# A machine that has read only old print finishes a story of grief one way, and a machine raised on the web finishes it
# another. So a small pilot study found. A second study taught a model of 1930 what later names stand for, and found
# that a flat sentence which mentioned one began to carry a feeling. This book rebuilds both experiments as instruments
# that anyone can run. You can skip all the code.

# %% tags=["parameters"]
profile = "laptop"
probes = "data/probes/empty_chair.csv"
bank = "data/probes/bank.csv"
models = ""  # names set apart by commas; empty for the profile's
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
carriers = "data/emotions/carriers.csv"
documents = "data/emotions/documents.jsonl"
study = "data/twins"
labels = "data/novels/labels.csv"

# %% tags=["hide-input"]
import helpers as ec
from helpers.studies import emotions
from helpers.studies.endings import chair, limits, opening, pilot, wordings
from helpers.studies.twins import TwinStudy, change, novels, show

lab = ec.begin(profile)
story = opening.first_item(probes)
everyone = pilot.beside(ec.score(story, lab.specs(models), lab=lab))
chair.opening(story, probes) + chair.picker(everyone, story) + pilot.machines(lab, everyone)

# %% [markdown]
# ## When did it change?
#
# By a *posture* we mean a habitual attitude to suffering: that it is willed (*providence*), calls us to work (*duty*),
# means nothing (*absurd*), must be worked through (*therapeutic*), shames our progress (*antiprogress*), or will ease
# with time (*softened*). To date them we trained [twins](twins.ipynb), machines that are built alike but read the
# novels of different years. Each has a rival that only counts the same authors' words.

# %%
trained, wide = TwinStudy.open(study), ec.read_probes(bank)
readers = change.readers(trained, lab, wide)
changes = change.changes(readers)
show.machines(trained) + show.verdict(changes, readers["twins"])

# %%
shares = novels.shares(novels.labelled(trained, labels), wide.kind.unique())
show.answer(change.curves(readers), shares)

# %%
lifts = change.changes({"twins": readers["twins"]}, lift=True)
show.addition(changes, change.changes(change.remainders(readers))) + show.particular(lifts)

# %% [markdown]
# ## Wording or posture?
#
# One sentence for each posture is a thin basis. [A bank of many wordings](bank.ipynb) sets old words against plain ones
# as the pilot did, then holds the *diction* equal, and then keeps only the *lift* that a story of suffering adds.

# %%
wordings.summary(ec.score(wide, lab.survey(models), lab=lab))

# %% [markdown]
# ## What a name carries
#
# We teach a model what some names stand for, and read flat sentences that mention them in two ways: with a *probe*
# inside the model, and by asking it for a *report*. We try this first on [invented towns](planted_names.ipynb), and
# then on [real names](carriers.ipynb), some charged with history and some bland.

# %%
emotions.summary(emotions.Study.read(lab, stories, neutral, carriers, documents))

# %% [markdown]
# ## How far to trust it

# %% tags=["remove-input"]
opening.edition(lab.survey(models, lab.profile.skyline)) + limits.answer()

# %% [markdown]
# The [caveats](caveats.ipynb) give the limits in full, and [the manual](../book/manual/gpu.md) shows how to run the
# whole book on period models. Or start with [a question of your own](try_your_own.ipynb).
