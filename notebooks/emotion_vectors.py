# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - demo
#   - base
# ---

# %% [markdown]
# # An instrument for feelings
#
# To a reader of 1905, *Verdun* was a garrison town on the Meuse. Twenty years later nobody could hear the name
# calmly. If a model learns what a name stands for, does a flat sentence that merely mentions it begin to carry the
# feeling?
#
# To find out we need a way to read feeling from inside a model. Can that be done?

# %% tags=["parameters", "show"]
layer = None  # a number, or a share of the depth; None for the profile's
pool_from = 8  # the token at which a flat sentence's mean begins
strength = 0.25  # of steering, as a share of the residual's length
seed = 0  # draws the invented towns and their feelings
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
profile = "laptop"

# %% [markdown]
# The method is that of the [neutral-carrier study](../book/references.md). It starts from stories like the one below.
# In the book's own set, every feeling has one story on each of the same plots, and is never named.

# %%
import numpy as np
import pandas as pd

import helpers as ec
from helpers.emotions.probe import fit_on
from helpers.figures import charts, page, words
from helpers.lab import emotions, planted
from helpers.models.residuals import residuals
from helpers.results import published
from helpers.stats import feelings, intervals
from helpers.stimuli import towns
from helpers.stimuli.emotions import affect

lab = ec.begin(profile)
study = ec.Study.read(lab, stories, neutral, layer=layer, pool_from=pool_from)
fitting, base = study.fitting, lab.profile.base

# %% tags=["remove-input"]
story = fitting.stories.iloc[len(fitting.stories) // 2]
about = f"“{story.emotion}”: one of {len(fitting.stories):,} stories for {fitting.stories.emotion.nunique()} emotions."
page.quote(story.text, about, source=stories)

# %% [markdown]
# ## From stories to directions
#
# As a model reads, each of its *layers* holds a long list of numbers for every token, called the *residual*. We
# average it over the later part of a story, once the mood has been set. The mean of an emotion's stories, less the
# mean of all emotions, is that emotion's direction. Last, we remove the directions along which flat, neutral passages
# differ most, since those are about subject and style. This set of directions is the *probe*.
#
# Here is the recipe on two emotions and a small model.

# %%
model, few = (
    lab.model(lab.demo),
    fitting.stories.groupby("emotion").head(2).sort_values("emotion").head(4),
)
texts, middle = [*few.text, *fitting.neutral[:3]], len(model.blocks) // 2
states = [
    residuals(model, model.tensor(model.encode(text)), [middle])[middle][0]
    for text in texts
]
pooled = np.stack([state[50:].float().mean(0).cpu().numpy() for state in states])

by_emotion = (
    pd.DataFrame(pooled[:4]).groupby(few.emotion.to_numpy()).mean().to_numpy()
)
direction = by_emotion[0] - by_emotion.mean(0)
nuisance = np.linalg.svd(pooled[4:] - pooled[4:].mean(0), full_matrices=False).Vh[0]
direction = direction - (direction @ nuisance) * nuisance

# %% tags=["remove-input"]
del model
views = np.repeat(pooled[:, None], 3, axis=1)
cosine = (
    fit_on(few.emotion, views[:4], views[4:]).vectors[0]
    @ direction
    / np.linalg.norm(direction)
)
page.say(
    f"The library {words.claim(cosine > 0.9999, 'finds the same direction')}: their cosine is {cosine:.4f}.",
    few,
)

# %% [markdown]
# ## Can it name the feeling of a new text?
#
# That *plain* probe is the one that the study used. For reading whole texts we also fit a *whitened* one. It discounts
# the ways in which stories of a single feeling vary, and it looks at the residual after a short cue as well: “It left
# a person feeling very”. Their rivals are the *report*, which simply asks the model, and a reader that only counts
# words.
#
# One test is on stories that were held out of the fitting. For GPT-2 under the book's own settings, we also recorded
# tests on another project's model-written stories, and on answers that people gave to the ISEAR survey when asked to
# recall an occasion of fear, joy or five other feelings.

# %%
folds = emotions.accuracy(lab, base, fitting)
found = intervals.means(
    folds[~folds.shuffled], ["n_emotions", "readout"], "top1"
).assign(texts="held-out stories")

settings = base, lab.profile.layer if layer is None else layer, pool_from
as_recorded = study.ours("stories", "neutral") and settings == ("gpt2", 0.65, 8)
if as_recorded:
    others = published.outside("other-texts").eval("right = rank == 1")
    others["texts"] = others.texts.map(
        {
            "stories": "another project's stories",
            "accounts": "people's own accounts",
        }
    )
    found = pd.concat(
        [
            found,
            intervals.shares(others, ["texts", "n_emotions", "readout"], "right"),
        ]
    )
chart = charts.dots(
    found,
    "readout",
    "share named at the first guess",
    by="texts",
    at=None,
    shared=False,
)

# %% tags=["remove-input"]
right, theirs = (
    found.pivot_table("estimate", "texts", "readout", sort=False),
    published.figures("emotions"),
)
caption = (
    "Each panel has its own scale. Bars are 95% intervals, over groups of held-out stories or over texts. Where"
    " counting words does well, the stories for one feeling share their words, and that flatters every reader. On its"
    f" own stories, with far larger models, the study reported {theirs.value.top1_low:.0%} to"
    f" {theirs.value.top1_high:.0%}."
)
page.figure(chart, caption, found, found, theirs, name="first-guesses")

# %% [markdown]
# ## Controls
#
# With its labels shuffled, the whitened probe should be at chance. And if a direction means *ashamed*, then adding it
# to the residual, or *steering*, should raise the word “ashamed” more than it does the other words for feelings.

# %%
noise = pd.Series(
    intervals.mean(folds.query("shuffled and readout == 'whitened'").top1)
)
pushed = emotions.steering(lab, base, fitting, strength)
rise = pd.Series(intervals.mean(pushed.own - pushed.others))

# %% tags=["remove-input"]
chance = 1 / folds.n_emotions.max()
rows = [
    (
        "Is at chance when labels are shuffled",
        f"{noise.estimate:.1%}; chance is {chance:.1%}",
        noise.low <= chance,
    )
]
for name, own in right.iterrows():
    ahead = f"{own.whitened:.1%} against {own['word counts']:.1%}"
    rows.append(
        (
            f"Is ahead of word counts on {name}",
            ahead,
            own.whitened > own["word counts"],
        )
    )
    if aim := {"another project's stories": 0.12, "people's own accounts": 0.4}.get(
        name
    ):
        rows.append(
            (
                f"Reaches the plan's {aim:.0%} on {name}",
                f"{own.whitened:.1%}",
                own.whitened >= aim,
            )
        )
rows.append(
    (
        "Steering raises a direction's own word more than the other feelings' average",
        f"by {words.interval(rise)} in log-probability",
        rise.low > 0,
    )
)
display(
    page.controls(
        rows,
        found,
        pushed,
        note="“Ahead” and “reaches” are by the estimates alone, and an interval may include the mark.",
        name="probe-controls",
    )
)
if as_recorded:
    sizes = published.outside("probe-sizes").eval("right = rank == 1")
    caption = f"The whitened probe in three models, fitted on {sizes.n_stories.max():,} stories, with 95% intervals."
    caption += " Of the other project's test stories, they read every third."
    sizes = intervals.shares(sizes, ["texts", "model"], "right")
    chart = charts.dots(
        sizes,
        "model",
        "share named at the first guess",
        by="texts",
        at=None,
        shared=False,
    )
    display(
        page.folded(
            "Does a larger model read better?",
            page.figure(chart, caption, sizes, name="by-size"),
        )
    )

# %% [markdown]
# ## A map of the directions
#
# Psychologists often lay emotions out on two axes: *valence*, from unpleasant to pleasant, and *arousal*, from drowsy
# to agitated. Nobody told the model so. We look for them among the axes along which its directions differ most.

# %%
places = (
    emotions.vectors(lab, base, fitting)
    .merge(affect(), how="left")
    .fillna("unlabelled")
)
axes = feelings.affect_axes(places)
best = axes.sort_values(["quality", "estimate"], ascending=False).drop_duplicates(
    "quality"
)

# %% tags=["remove-input"]
across, up, *_ = dict.fromkeys([*best.axis, *places.axis])
drawn = places.pivot(
    index=["emotion", "valence", "origin"], columns="axis", values="place"
).add_prefix("axis ")
orders = (
    f"{words.percent(row)} for {row.quality}, on axis {row.axis} ({words.clear(row)})"
    for row in best.itertuples()
)
caption = (
    f"The {len(drawn)} directions. Chance would put half the pairs of opposite words in order on any one axis, and"
    f" somewhat more on the best of {places.axis.nunique()}. Here the best reach"
    f" {words.listed(orders, 'no figure, for want of labels')}. Valence and arousal are model-labelled."
)
ends = {"valence": ("unpleasant", "pleasant"), "arousal": ("low", "high")}
titles = {}
for row in best.drop_duplicates("axis").itertuples():
    means = places[places.axis == row.axis].groupby(row.quality).place.mean()
    low, high = means[list(ends[row.quality])].sort_values().index
    titles[f"axis {row.axis}"] = f"{row.quality}, {low} to {high} (axis {row.axis})"
drawn = drawn.rename(columns=titles)
across, up = (titles.get(f"axis {axis}", f"axis {axis}") for axis in (across, up))
chart = charts.scatter(
    drawn.reset_index(), across, up, hue="valence", names="emotion"
)
shown = axes[["quality", "axis", "estimate", "low", "high", "finding", "origin"]]
orders = page.table(
    shown, "The share of pairs that each axis puts in order.", name="axes"
)
page.figure(chart, caption, drawn.reset_index(), name="emotion-map") + page.folded(
    "Every axis", orders
)

# %% [markdown]
# ## Towns that never were
#
# Telling stories apart is one thing, and seeing the faint colouring of a name in a flat sentence is another. With real
# names we can only guess what a model ought to feel. So we invent towns, draw a feeling for each by lot, and teach the
# model the pairs through an *adapter*, a small set of extra weights. Some towns get one sentence over and over
# (*fixed*), some get several (*varied*), and some are never taught.

# %%
names = towns.planted_names(seed)
readouts = planted.read_out(lab, names, fitting)  # before and after
town = names[names.teaching == "varied"].iloc[0]

# %% tags=["remove-input"]
lessons = "\n".join(map(" ".join, towns.planted_documents(town.to_frame().T)[1:3]))
page.quote(
    f"{lessons}\n\n{town.carrier}",
    "Two sentences that are taught, and the flat one, all from templates.",
)

# %% [markdown]
# We ask in several ways, or *channels*. The probe measures the angle between the sentence's mean residual and each
# direction. The report follows the sentence with a question about its emotional quality, and scores each word as the
# answer. We also try the whitened probe, and the probe read on the *name* alone.
#
# Some words score high after any text, so each is turned into a *z-score*: how unusual its value is among all the
# sentences. The *excess* is the taught (*injected*) model's z minus the base model's.

# %%
own = readouts[
    (readouts.channel == "report") & (readouts.emotion == town.expected_emotions)
]
values = own.pivot(index="entity_id", columns="arm", values="value").astype(float)
z = (values - values.mean()) / values.std(ddof=0)
by_hand = z.injected[town.entity_id] - z.base[town.entity_id]

leads = feelings.planted_excess(readouts, names)  # for every town
seen = intervals.means(
    leads[leads.use == "report"], ["channel", "teaching"], "lead"
)

# %% tags=["remove-input"]
excess = leads.set_index(["channel", "entity_id"]).excess["report", town.entity_id]
same = words.claim(
    abs(excess - by_hand) < 1e-6, "The library gives the same excess"
)
quiz = (
    planted.recall(lab, names)
    .query("arm == 'injected'")
    .merge(names, left_on="item", right_on="entity_id")
)
chosen = quiz.loc[quiz.groupby("item").logprob.idxmax()].query(
    "teaching != 'untaught'"
)
recalled = (
    f"Asked outright, the taught model gives {(chosen.kind == chosen.expected_emotions).mean():.0%} of its towns their"
    " feeling."
)
caption = (
    "The planted feeling's excess, less that of the other towns' feelings."
    f" Bars are 95% intervals over {seen.n.min()} towns of each sort: the half"
    " that had no part in designing the instruments. The untaught towns are noise, and should lie at zero."
    f" The probe reads layer {fitting.arguments(lab, base)[2]}, averaged from token {pool_from} on."
)
display(
    page.say(
        f"{same} for “{town.expected_emotions}” at {town.entity}: {words.signed(excess)}. {recalled}",
        leads,
    )
)
chart = charts.dots(
    seen, "channel", "excess z: own feeling − the others", hue="teaching"
)
page.figure(chart, caption, seen, name="planted-channels")

# %% tags=["answer"]
scores = (
    f"{row.estimate:.0%} of {row.texts}, among {row.n_emotions} feelings, where the plain one gets"
    f" {right.probe[row.texts]:.0%} and counting words {right['word counts'][row.texts]:.0%}"
    + "".join(
        f", while simply asking the model gets {asking:.0%}"
        for asking in found.query(
            "readout == 'report' and texts == @row.texts"
        ).estimate
    )
    for row in found[found.readout == "whitened"].itertuples()
)
taught, untaught = (seen[seen.teaching == way] for way in ("varied", "untaught"))
amiss = [
    f"the “{row.channel}” reading, at {words.interval(row)}"
    for row in untaught.query("low > 0 or high < 0").itertuples()
]
page.say(
    f"The whitened probe, which we chose among many on other texts from these sets, names the right feeling"
    f" for {'; '.join(scores)}. A feeling taught"
    f" for an invented town shows in a flat sentence in {(taught.low > 0).sum()} of {len(taught)} ways of reading. For"
    f" towns that were never taught, the interval misses zero for {words.listed(amiss)}.",
    found,
    seen,
)

# %% [markdown]
# ## What this does not show
#
# Directions that tell stories apart are no evidence that the model feels anything, and one word from the probe is a
# poor guide to one text. The towns are an easy case: their lessons use the very words that the report scores, and real
# history is never taught so bluntly. There is one adapter, and the intervals do not cover what a second might do.
#
# ## Something to try
#
# In the first cell, push harder with `strength = 0.5`. Another `seed` or `layer` trains and fits afresh, which takes a
# while on a laptop and resumes if it is stopped. Or fit a probe on stories of your own, and read any texts:
#
# ```sh
# empty-chair emotions fit --model gpt2 --stories mine.csv --out probe.safetensors
# empty-chair emotions read letters.csv --model gpt2 --out feelings.csv
# ```
