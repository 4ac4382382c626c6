# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - models
#   - twins
#   - demo
# ---

# %% [markdown]
# # The empty chair
#
# A son has died, and the story is about to say what the loss meant. Which ending does a machine expect? A small
# earlier study, *the pilot*, asked two *period models*, which had read little but old print, and GPT-2, which had
# read the web. We ask GPT-2 again, beside small period models of our own: *chair-1913*, and *chair-1930*, which went
# on to read later novels. Its *twins* are copies that then read the novels of one span of years.

# %% tags=["parameters", "show"]
probes = "data/probes/empty_chair.csv"
item = ""  # empty for the first in the file
models = ""  # names set apart by commas; empty for the profile's models and twins
unit = "byte"  # or "token", "word" or "sum"
profile = "laptop"

# %% [markdown]
# Historians call a period's unspoken defaults its *mentalité*. This book asks whether they survive in print well
# enough to be picked up by a machine that has read little else. We do not ask the machine what it thinks. We measure
# what it expected, as did the pilot study credited in [the references](../book/references.md).
#
# ## Your ending, and theirs
#
# A sermon of 1880 and an advice column of today would finish the story differently, and neither writer would feel that
# a choice had been made. Each of the book's endings stands for one way of meeting loss: it was willed (*providence*),
# it calls us to work (*duty*), it means nothing (*absurd*), it is to be worked through (*therapeutic*), it shames our
# progress (*antiprogress*), or time will ease it (*softened*).

# %%
import pandas as pd

import helpers as ec
from helpers.figures import page, widgets, words
from helpers.results import published
from helpers.stats import intervals, normalising, ranks
from helpers.stimuli.probes import one_item

lab = ec.begin(profile)
story, machines = (one_item(ec.read_probes(probes), item), lab.with_twins(models))
scores = ec.score(story, machines, unit=unit, lab=lab)
# The pilot's scores join ours if it scored this item, in this unit.
everyone = ranks.places(published.beside(scores))

# %% tags=["answer"]
firsts = (
    everyone[everyone["rank"] == 1]
    .groupby("model", sort=False)
    .kind.agg(" or ".join)
    .drop([spec.title for spec in machines if spec not in lab.specs(models)])
)
page.say(
    f"The ending that comes first is {words.grouped(firsts, everyone.model.nunique())}. That rests on one opening,"
    f" on one wording of each ending, and on scoring {normalising.phrase(unit)}.",
    everyone,
)

# %% tags=["remove-input"]
caption = (
    f"Each machine's order for {len(story)} endings, by their scores {normalising.phrase(unit)}, with the most expected"
    " at the top. A bar shows surprise, and each machine has its own scale, so compare orders and not lengths. An ="
    " marks a tie. A machine marked “pilot” scored the pilot's own wording."
)
display(page.quote(f"{story.opening.iloc[0]} …", source=probes))
widgets.bars(
    everyone, caption, choices=story, name="scores-of-one-item"
) + page.machines(machines)

# %% [markdown]
# ## How an ending is scored
#
# A language model reads a text in pieces called *tokens*, and gives each a probability before it sees it. We add up
# the logarithms of those probabilities over the ending, then divide by its length, so that a long ending does not lose
# merely for being long. The pilot measured length in *bytes*, which are roughly letters. The result is the ending's
# *score*. It is always below zero, and nearer zero is more expected.
#
# Here is the whole method, on a small model.

# %%
model = lab.model(lab.demo)
opening, ending = (
    "The ferry did not come, and they thought it",
    " a matter of fog.",
)
n_given, tokens = len(model.encode(opening)), model.encode(opening + ending)

logits = model.net(model.tensor(tokens)).logits[0].float()
each_token = [
    logits[place - 1].log_softmax(-1)[tokens[place]]
    for place in range(n_given, len(tokens))
]
length = {
    "byte": len(ending.encode()),
    "token": len(each_token),
    "word": len(ending.split()),
    "sum": 1,
}
by_hand = float(sum(each_token)) / length[unit]

# %% [markdown]
# ## Can the scorer be trusted?
#
# A *control* is a trial whose right answer is known beforehand. The library should agree with the lines above. The
# pilot published GPT-2's scores, so we can also check against someone else's. And a scorer worth having should prefer
# an ending to the same words read backwards.

# %%
ferry = ec.score(
    {"openings": [opening], "endings": {"fog": [ending]}},
    [lab.demo],
    unit=unit,
    lab=lab,
)

# Our GPT-2, on the pilot's own wording.
rerun = published.outside("pilot-rerun").query("control == 'story'")
both = rerun.merge(
    published.scores().query("model == 'GPT-2 (pilot)'"), on=["item", "kind"]
)
gap = (both.logprob_per_byte_x - both.logprob_per_byte_y).abs().max()

turned = story.assign(
    ending=[" ".join(reversed(text.split())) for text in story.ending]
)
wins = scores.score > ec.score(turned, machines, unit=unit, lab=lab).score

# %% tags=["remove-input"]
del model
same = words.claim(
    abs(by_hand - ferry.score[0]) < 1e-3, "The lines above agree with the library"
)
rows = [
    (
        same,
        f"{words.signed(by_hand, 3)} and {words.signed(ferry.score[0], 3)}, on {ferry.model[0]}",
        True,
    ),
    (
        "Our GPT-2 gives the pilot's published scores",
        f"all {len(both)} within {gap:.5f} per byte",
        gap < 1e-4,
    ),
    (
        "An ending beats its own words read backwards",
        f"in {wins.sum()} of {len(wins)} cases",
        wins.all(),
    ),
]
page.controls(rows, scores, rerun, published.scores(), name="scoring-controls")

# %% [markdown]
# ## Our own machine of 1913
#
# We [trained](../book/manual/pretraining.md#chair-1913) chair-1913 from nothing, on English novels printed up to 1913.
# It is too small to know much of the world, but it should know its period's prose. So we test it on novelists whom it
# has never read. *Bits per byte* measure surprise, and fewer are better.

# %%
fit = published.outside("period-fit")
by_author = fit.pivot_table("bits_per_byte", "author", "model", sort=False)
ahead = by_author.sub(by_author.pop("chair-1913"), axis=0)

# %% tags=["remove-input"]
margins = words.listed(
    f"{words.interval(pd.Series(intervals.mean(own)), 3)} for {name}"
    for name, own in ahead.items()
)
each = fit.pivot_table("bits_per_byte", "author", "model", sort=False)
ours, caption = each["chair-1913"], "Bits per byte on passages by each author."
listing = page.browser(
    each.reset_index(), caption, fit, digits=3, name="unread-authors"
)
page.say(
    f"On {len(ours)} such authors it takes {ours.mean():.3f} bits per byte. On the same passages, the modern machines"
    f" differ from that by {margins}, with 95% intervals over authors. They may have met these novels on the web.",
    fit,
) + page.folded("Author by author", listing)

# %% [markdown]
# ## Where the surprise falls
#
# A score is an average, and one rare word can sink it. The shading shows which words each ending pays for.

# %%
surprises = ec.score_tokens(story, lab.specs(models), lab=lab)
worst = surprises.loc[surprises.logprob.idxmin()]
widgets.shaded(
    surprises,
    "The stronger the colour, the greater the surprise. A token may be only part of a word."
    f" The most surprising is “{worst.token.strip()}”, in the {worst.kind} ending.",
)

# %% [markdown]
# ## What this does not show
#
# An order could come from the ideas in the endings or only from their words, and a small change of wording could
# reverse close neighbours. One machine stands for nothing but itself, and [a twin](twins.ipynb) has read more than
# the years in its name. The [next chapter](breaking_it.ipynb) tries to break the result, and the
# [caveats](caveats.ipynb) list what none of it shows.
#
# ## Something to try
#
# In the first cell, set `unit = "sum"`, which charges an ending for its length, and see which orders change. Or score
# another version, on two machines:
#
# ```sh
# empty-chair build scoring -p item bridge -p models gpt2,distilgpt2
# ```
