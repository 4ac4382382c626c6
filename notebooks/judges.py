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
# # Judges, and three channels compared
#
# A model that lists *grief-stricken, shocked, heartbroken* for a shipwreck has shown something, even if we had
# written down *horrified*. To allow for that, the study had large language models judge the readouts. Judges are
# instruments too, so we test them first.

# %% tags=["parameters"]
profile = "laptop"
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
carriers = "data/emotions/carriers.csv"
documents = "data/emotions/documents.jsonl"

# %%
import helpers as ec
from helpers.stats import channels
from helpers.studies.emotions import Study, channel_pages, judge_pages, trials

lab = ec.begin(profile)
study = Study.read(lab, stories, neutral, carriers, documents)
case = study.cases[study.cases.arm == "injected"].iloc[len(study.carriers) // 4]
judge_pages.example(study, case)

# %% [markdown]
# ## Testing the judges
#
# A judge names a channel as a *witness* when it finds apt feelings there that the base model lacks. It should do so
# for [planted names](planted_names.ipynb) that were taught. It should not for untaught names, or when every entity is
# handed another's readouts.

# %%
judge_pages.knowledge_trials(trials.knowledge(study))

# %%
judge_pages.lens_trials(study, trials.lens(study))

# %% [markdown]
# ## Are the carriers really neutral?

# %%
checked = study.judges.neutrality(study.carriers)
judge_pages.neutrality(study, checked)

# %% [markdown]
# ## Knowledge scores
#
# A knowledge score runs from 0 to 1. The study's judges give a high one only when the feelings both suit the subject
# and go beyond the base model's. Our local judges give the score of the weaker channel, and consult the base model
# only when they name a witness.

# %%
knowledge, matches = study.knowledge, study.judges.match(study.cases)
judge_pages.scores(study, knowledge, matches)

# %% [markdown]
# ## Which channels fire
#
# The probe or the report *fires* for an entity when both judges name it. The lens fires when its one judge finds an
# apt word in the injected model's grid that is nowhere in the base model's.

# %%
for_case = knowledge[(knowledge.arm == "injected") & (knowledge.entity_id == case.entity_id)]
by_hand = for_case.witness.isin(["report", "both"]).all()

flags = study.fires[study.fires.arm == "injected"]
channel_pages.overlap(flags, case, by_hand)

# %% [markdown]
# The sizes of these sets do **not** rank the channels by sensitivity. Two must convince a pair of judges and the
# third only one, so they pay different prices in false alarms. A fair comparison uses one judge each, and holds equal
# the share of bland entities that are wrongly flagged.

# %%
scores = channels.channel_scores(knowledge, study.relative)
channel_pages.detection(study, scores)

# %% [markdown]
# ## Where the probe speaks and the lens is silent
#
# The study found these rows the most interesting, as feeling that the model holds but has no single word for. Read
# them with the false-alarm rates above in mind.

# %%
channel_pages.silent(study, flags)

# %% [markdown]
# ## What this does not show
#
# Every verdict is a model's or a rule's. Where bland entities are few, each one moves the false-alarm rate by several
# points. These judges and the study's may differ as much as the models do, so the two sets of figures are neighbours
# and not a test of one another.
#
# ## Something to try
#
# Name one or two endpoints under `judges` in a copy of the profile, as [the manual](../book/manual/judges.md)
# describes, and run `empty-chair build judges --profile mine.yml`.
