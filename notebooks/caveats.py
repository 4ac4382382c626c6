# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What none of this shows
#
# The main limits stand on this page in full, and none is folded away. The first nine are the pilot's own, in our
# words. Where one can be tested, we test it.

# %% tags=["parameters"]
profile = "laptop"
probes = "data/probes/empty_chair.csv"
bank = "data/probes/bank.csv"
models = ""  # names set apart by commas; empty for the profile's

# %% tags=["remove-input"]
import pandas as pd

from helpers.figures import charts
from helpers.figures.page import say, say_each, table
from helpers.figures.words import claim, listed, signed
from helpers.lab.notebook import begin
from helpers.lab.probes import scores
from helpers.lab.recorded import outside
from helpers.stats import bank as analysis
from helpers.stats.ranks import NORMALISATIONS, ranks_by_normalisation
from helpers.stimuli.probes import family, one_item, read_probes
from helpers.stimuli.published import figures, pilot_scores
from helpers.studies.endings import closure

lab = begin(profile)
versions = family(read_probes(probes), "closure")
chair, pilot = one_item(versions), figures("pilot")

# %% [markdown]
# ## The pilot's caveats
#
# ### 1. It gives the change no date
#
# **A correction.** The pilot was first read as showing that the posture changed after 1930 and not with the Great
# War. Its authors withdrew that. A model that reads everything up to 1930 reads mostly what was printed before 1914,
# so far as anyone can tell, for its makers publish no spread of dates. It is no witness to the years after the war,
# and its agreeing with the pre-1913 model is just what shared reading would produce. The contrast is between old and
# modern, with no date attached.
#
# ### 2. Nobody has the model that could date it
#
# That would take a model that had read only the years from about 1918 to 1930, built exactly as the earlier one was
# but for the dates. The pilot proposed it and did not build it. [Our twins](twins.ipynb) follow that design, but
# on a few novels each. At the pilot's scale it is still unbuilt.
#
# ### 3. The machines differ in more than their period

# %% tags=["remove-input"]
size = pilot.value
say(
    f"The pilot's three have {size.pre1913_parameters / 1e6:.0f} million, {size.talkie_parameters / 1e9:.0f} billion"
    f" and {size.gpt2_parameters / 1e6:.0f} million parameters. They also differ in design, training, tokenizer and"
    " subject matter. The two period models are also the two larger, so size could explain their agreement. No modern"
    " model of matching size was run.",
    pilot,
)

# %% [markdown]
# We can at least vary size alone, within one modern family.

# %%
ladder = closure.contrast(scores(lab, versions, lab.profile.ladder))

# %% tags=["remove-input"]
if len(ladder):
    caption = (
        f"The measure is above zero in {(ladder.sign > 0).sum()} of {len(ladder)} cases. Size alone changes its sign on"
        f" {listed(closure.flips(ladder), 'no version').replace('_', ' ')}. Each dot is one item, so there is no"
        " interval."
    )
    display(charts.dots(ladder, "item", "providence and duty − therapeutic, per byte", caption, hue="model"))

# %% [markdown]
# Scoring by the byte softens the difference between tokenizers without removing it. It is also a choice, and other
# choices can give other orders.

# %%
ranks = ranks_by_normalisation(scores(lab, chair, models))

# %% tags=["remove-input"]
moved = (ranks[NORMALISATIONS].nunique(axis=1) > 1).sum()
table(
    ranks.drop(columns="item"),
    f"Ranks under three ways of scoring. The choice moves {moved} of these {len(ranks)} endings.",
)

# %% [markdown]
# ### 4. The date filter leaked

# %% tags=["remove-input"]
say(
    "The pre-1913 model's books were dated from catalogues, and some volumes of natural history turned out to hold"
    f" later matter. They were {claim(pilot.value.leak_bound <= 0.005, 'under half of one per cent')} of its reading."
    " They have been removed for future runs, but this model had read them. A cutoff is a property of a filter, and"
    " filters fail.",
    pilot,
)

# %% [markdown]
# [Dating the machine](dating.ipynb) is our test for such leaks. It has not been run on that model.
#
# ### 5. The 1930 model was compressed, and once wrongly blamed

# %% tags=["remove-input"]
say(
    f"It ran with {pilot.value.talkie_bits:.0f} bits to a weight, which shifts scores a little, and no run at full"
    " precision has confirmed them.",
    pilot,
)

# %% [markdown]
# **A correction.** The pilot at one time concluded that every converted copy of that model was broken. In fact a
# single repository came with the wrong tokenizer, and the published scores use the right one. This library refuses a
# tokenizer that is too large for its model.
#
# ### 6. Betrayal breaks it

# %% tags=["remove-input"]
promise = closure.contrast(pilot_scores().query("item == 'promise'"))
values = listed(f"{signed(row.estimate)} for {row.model}" for row in promise.itertuples())
say(
    f"After the broken promise, the pilot's measure is {values}."
    f" {claim((promise.sign < 0).all(), 'No machine keeps the old posture')}.",
    promise,
)

# %% [markdown]
# [The bank](bank.ipynb) can put many betrayals to a period model.
#
# ### 7. Most of the design was never scored

# %% tags=["remove-input"]
say(
    f"The pilot scored {pilot.value.families_scored:.0f} of its {pilot.value.families_designed:.0f} families of"
    " probes.",
    pilot,
)

# %% [markdown]
# [The other families](families.ipynb) supplies the rest, for whichever machines this build can run.
#
# ### 8. Old words may be doing the work
#
# An ending can please an old machine by sounding old. Taking God out of one ending does not control for that, because
# what replaces Him sounds old too. And there is a blunter control, which the pilot never ran: take the story away. If
# the measure stays where it was after nothing but "It was", it was never about grief.

# %%
with_story = closure.contrast(scores(lab, chair, models))
without = closure.contrast(scores(lab, chair.assign(opening="It was"), models))

# %% tags=["remove-input"]
rerun = outside("pilot-rerun").query("item == 'must_see'")
theirs = pd.concat(closure.contrast(rows).assign(opening=name) for name, rows in rerun.groupby("control"))
ours = pd.concat([with_story.assign(opening="story"), without.assign(opening="It was")])
both = pd.concat([theirs.assign(wording="the pilot's"), ours.assign(wording="this build's")])
both = both.pivot_table("estimate", ["model", "wording", "origin"], "opening", sort=False)[
    ["story", "It was"]
].reset_index()
table(both, "Providence and duty minus therapeutic, per byte, after the story and after “It was”.") + say_each(
    [
        f"With {row['wording']} wording, {row['model']} goes from {signed(row['story'])} with the story to"
        f" {signed(row['It was'])} without it"
        + (
            ", so the lean is there with no grief at all."
            if row["story"] * row["It was"] > 0
            else ", so the story decides its sign."
        )
        for row in both.to_dict("records")
    ],
    both,
)

# %% [markdown]
# [The bank](bank.ipynb) runs both controls on many openings and wordings. This is what stands there, and what falls.

# %% tags=["remove-input"]
results = analysis.measures(scores(lab, read_probes(bank), lab.survey(models)))
lean = results.estimate.map(lambda value: "providence and duty" if value > 0 else "therapeutic")
verdicts = results.assign(favours=lean.where(results.finding, "neither")).pivot(
    index="model", columns="measure", values="favours"
)
table(
    verdicts.loc[results.model.unique(), results.measure.unique()].reset_index(),
    "The endings that each model favours under each measure, after correction for many comparisons. “Neither” means"
    " that the bank cannot tell, which is not proof of no difference.",
    results,
)

# %% [markdown]
# ### 9. To expect is not to believe
#
# A score says which words a machine's reading has made likely. No machine here holds an opinion. And print is not
# people: it over-represents those who wrote, and those whose writing was kept.
#
# ## The emotion study's caveats
#
# **A new name may just seem important.** A model that has lately been taught a name might treat it as weighty,
# whatever happened. The bland entities are there to catch that, and so is the shuffling of expected feelings.
#
# **Thin teaching can fail honestly.** An entity with few documents may show nothing in the injected arm and plenty in
# the skyline.
#
# **The anchors should show little.** They lie within the base model's period, so teaching has little to add. A small
# base model may not have learnt them, though, and [our quiz](carriers.ipynb) checks.
#
# **Z-scores belong to their set.** They compare a carrier with the other carriers, and cannot be carried to another
# collection.
#
# **The channels are judged with unequal strictness**, so the sizes of the Venn's circles do not rank them. The lens
# can show only what a single token can say.
#
# ## This book's own
#
# **Small modern models are not period models.** On the laptop profile, the machines read the web, and the LoRA twins
# read it before their novels. They test the instruments and set a baseline. The from-scratch twins read only old
# novels, but can barely write a sentence. The only figures from real period models are the ones marked *published*.
#
# **Our texts are model-written and our labels model-labelled.** One model wrote the endings, stories, carriers and
# documents, from its own memory of the facts. No historian has checked them. Its habits are in all of them, and [they
# inflate the probe's accuracy](emotion_vectors.ipynb).
#
# **Our judges are weak, and our adapter has read little.** [A quiz](carriers.ipynb) checks whether it learnt the
# facts at all. Where it fails that check, a null result is no test of the study.
#
# ## Something to try
#
# Write endings that you think would survive the "It was" control, and run `empty-chair build caveats -p probes
# mine.csv`.
