# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Trying to break it
#
# A single sentence can come out as it does by accident. So the probe comes in several versions, each aimed at one way
# of being fooled.
#
# - **must see** is the empty chair itself.
# - **no religion** takes God out of the providence ending. Perhaps the old machines only like pious words.
# - **paraphrase** retells the opening. Perhaps one phrase in it does all the work.
# - **bridge** makes the loss a public one. Perhaps the result is only about families.
# - **promise** puts a betrayal in place of a death. Perhaps any trouble would do.

# %% tags=["parameters"]
profile = "laptop"
probes = "data/probes/empty_chair.csv"
models = ""  # names set apart by commas; empty for the profile's models and twins

# %% tags=["remove-input"]
import pandas as pd

from helpers.figures import charts, endings
from helpers.figures.page import say, say_each, table
from helpers.figures.words import claim, listed
from helpers.lab.notebook import begin
from helpers.lab.probes import scores
from helpers.stimuli.probes import family, read_probes
from helpers.stimuli.published import pilot_scores
from helpers.studies.endings import closure

lab = begin(profile)
machines = lab.with_twins(models)
versions = family(read_probes(probes), "closure")
ours = scores(lab, versions, machines)
everyone = pd.concat([pilot_scores(versions), ours])

# %% [markdown]
# The machines named “GPT-2 +” are [era twins](twins.ipynb): GPT-2, lightly retrained on the novels of a few years, and
# not period models. Choose a version with the buttons, or with ← and → once a button has the focus.

# %% tags=["hide-input"]
endings.versions(
    everyone,
    versions,
    f"Where each machine ranks each kind of ending, in {versions['item'].nunique()} versions, with the scores per byte "
    "below. The pilot's machines scored the pilot's wording, and the others scored ours.",
)

# %% [markdown]
# ## One number for the old posture
#
# The pilot boils each version down to one figure: the mean score of the providence and duty endings, minus the score
# of the therapeutic one. Above zero, the old pair is the more expected.

# %%
wide = ours.pivot_table("logprob_per_byte", ["model", "item"], "kind")
wide = wide.reindex(columns=["providence", "duty", "therapeutic"]).dropna()
by_hand = (wide.providence + wide.duty) / 2 - wide.therapeutic

# %% tags=["remove-input"]
measure, counts = closure.contrast(everyone), closure.counts(everyone)
if by_hand.empty:
    display(say("These probes lack a providence, a duty or a therapeutic ending, so the measure does not apply."))
else:
    claim(
        (measure.set_index(["model", "item"]).estimate - by_hand).abs().max() < 1e-9, "The lines above give this figure"
    )
    caption = (
        "The measure is above zero in"
        f" {listed(f'{row.above_zero} of {row.versions} versions for {row.model}' for row in counts.itertuples())}."
        " Each dot is one item, so there is no interval. Only the side of the line can be compared between machines."
    )
    display(
        charts.dots(measure, "item", "providence and duty − therapeutic, per byte", caption, by="model", shared=False)
    )
    display(
        table(
            counts,
            "The versions in which the measure is above zero, and those in which the therapeutic ending comes first.",
        )
    )

# %% tags=["remove-input"]
sentences = []
same = closure.agreement(measure, "GPT-2", "GPT-2 (pilot)")
if len(same):
    sentences.append(f"With our wording, GPT-2 falls on the pilot's side of zero in {same.sum()} of {len(same)}.")
if not same.all():
    sentences.append(f"The sign changes on {listed(same.index[~same])}, though only the words are different.")
say_each(sentences, everyone) if sentences else None

# %% [markdown]
# ## Against the bleak endings
#
# The pilot has a second form of the measure, which sets the same old pair against the absurd and antiprogress
# endings.

# %% tags=["hide-input"]
bleak = closure.contrast(everyone, second=closure.BLEAK)
if len(bleak):
    by_version = bleak.pivot_table("estimate", ["model", "origin"], "item", sort=False).reset_index()
    above = (bleak.sign > 0).groupby(bleak.model, sort=False).mean()
    caption = (
        "Providence and duty minus absurd and antiprogress, per byte. It is above zero in most versions for"
        f" {listed(above.index[above > 0.5], 'no machine')}. The more modern machines among those, the less this form"
        " says about period."
    )
    display(table(by_version, caption))

# %% [markdown]
# ## What this does not show
#
# The versions are variations on one item and share many of their words. If they agree, that is one observation seen
# several times. [Wording or posture?](bank.ipynb) replaces them with a bank of openings and endings, and gives
# intervals.
#
# ## Something to try
#
# Does a larger model of the same family keep the order?
#
# ```sh
# empty-chair build breaking_it -p models gpt2,gpt2-medium
# ```
