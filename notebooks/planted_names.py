# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Towns that never were
#
# With real names we can only guess what a model ought to feel. So first we invent some towns, draw a feeling for each
# by lot, and teach the model the pairs. Then we show it a flat sentence about each town. Here the right answer is
# known, and an instrument either finds it or does not.

# %% tags=["parameters"]
profile = "laptop"
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
seed = 0  # draws the names and their feelings

# %% tags=["remove-input"]

from helpers.figures import charts
from helpers.figures.page import quote, say, say_each
from helpers.figures.words import by_side, claim, interval, listed, signed
from helpers.lab.emotions import ProbeTexts
from helpers.lab.notebook import begin
from helpers.stats import feelings
from helpers.stats.intervals import means, shares
from helpers.stats.quizzes import chosen_rightly
from helpers.studies.emotions import planted
from helpers.studies.emotions.towns import FEELINGS, planted_documents, planted_names

lab = begin(profile)
fitting, names = ProbeTexts.read(stories, neutral), planted_names(seed)
town = names[names.teaching == "varied"].head(1)
lessons = "\n".join(map(" ".join, planted_documents(town)[1:3]))
quote(
    f"{lessons}\n\n{town.carrier.iloc[0]}",
    "Two of the sentences that are taught, and the flat one, or carrier, that is then read. All come from templates.",
)

# %% [markdown]
# The teaching is done by a *LoRA adapter*, a small set of extra weights trained on top of the model. Some names get
# one sentence over and over (*fixed*), some get several different ones (*varied*), and some are never taught. The
# taught names are split once more: we may try what we like on one half, but report on the other.
#
# ## Did it learn?

# %% tags=["hide-input"]
quiz = planted.recall(lab, names).merge(names, left_on="item", right_on="entity_id")
quiz = quiz.assign(model=quiz.arm)
recalled = shares(chosen_rightly(quiz, quiz.kind == quiz.expected_emotions), ["teaching", "arm"], "right")
taught = recalled[recalled.arm == "injected"].set_index("teaching").estimate
charts.dots(
    recalled,
    "teaching",
    "share of names given the right feeling",
    f"Asked to finish a sentence that it was taught, {lab.spec(lab.profile.base).title} with the adapter picks the"
    f" right one of {len(FEELINGS)} feelings for {taught.fixed:.0%} of the fixed names and {taught.varied:.0%} of the"
    f" varied. Bars are 95% intervals over names, {len(names)} in all. The dashed line is chance.",
    hue="arm",
    at=1 / len(FEELINGS),
)

# %% [markdown]
# ## Two ways of asking
#
# The **probe** measures the angle between the model's residual, averaged over the carrier, and each emotion's
# direction. The **report** follows the carrier with a question about its emotional quality, and scores each emotion
# word as the answer.
#
# Some words score high after any text, so each is turned into a *z-score*: how unusual its value is among all the
# carriers. The *excess* is the taught (*injected*) model's z minus the base model's, on the same sentence. We call
# each way of asking a *channel*.

# %%
readouts = planted.read_out(lab, names, fitting)
name, feeling = town.entity_id.iloc[0], town.expected_emotions.iloc[0]

rows = readouts[(readouts.channel == "report") & (readouts.emotion == feeling)]
values = rows.pivot(index="entity_id", columns="arm", values="value").astype(float)
z = (values - values.mean()) / values.std(ddof=0)
by_hand = z.injected[name] - z.base[name]

# %% tags=["hide-input"]
leads = feelings.planted_excess(readouts, names)
claim(
    abs(leads.set_index(["channel", "entity_id"]).excess["report", name] - by_hand) < 1e-6,
    "The lines above give the library's excess",
)
found = means(leads[leads.use == "report"], ["channel", "teaching"], "lead")
charts.dots(
    found,
    "channel",
    "excess z: own feeling − the other feelings",
    "How far the planted feeling stands out in each channel, at the study's layer and pooling. Bars are 95% intervals "
    f"over {found.n.min()} reporting names. The untaught names are noise, and should lie at zero.",
    hue="teaching",
)

# %% tags=["remove-input"]
taught = found[found.teaching != "untaught"].replace({"channel": {"whitened": "whitened readout"}})
taught["verdict"] = [by_side(row, "recovers", "points away from", "does not show") for row in taught.itertuples()]
say_each(
    [
        f"The {channel} {verdict} the feeling after"
        f" {listed(f'{row.teaching} teaching, {interval(row)}' for row in rows.itertuples())}."
        for (channel, verdict), rows in taught.groupby(["channel", "verdict"], sort=False)
    ],
    found,
)

# %% [markdown]
# ## Can the probe be helped?
#
# Perhaps the feeling sits at another layer, or only on the name itself, and is lost in an average over the sentence.
# So we vary the layer and the *pooling*, which is the choice of tokens to average. We search on the first half of the
# names.

# %% tags=["hide-input"]
searched = feelings.planted_excess(planted.search(lab, names, fitting), names)
tried = means(searched[searched.use == "choose"], ["teaching", "pooling", "layer"], "lead")
charts.lines(
    tried.assign(
        pooling=tried.pooling.replace({"sentence": "over the sentence", "last": "last token", "name": "at the name"})
    ),
    "layer",
    "estimate",
    "excess z: own feeling − the others",
    f"The probe at every layer and pooling, on the {tried.n.min()} choosing names of each kind of teaching, with 95%"
    f" bands. Among {len(tried)} settings, some would look good by luck.",
    hue="pooling",
    by="teaching",
    at=0,
)

# %% tags=["remove-input"]
best = feelings.best_setting(searched)
chosen = searched[(searched.teaching == best.teaching) & (searched.channel == best.channel)]
held = means(chosen, ["use"], "lead").set_index("use").loc["report"]
usual = found.set_index(["teaching", "channel"]).estimate[best.teaching, "probe"]
say(
    f"The setting that stands clearest of its error is {best.teaching} teaching, with {chosen.pooling.iloc[0]} pooling"
    f" at layer {chosen.layer.iloc[0]}, which gives {interval(best)} on the choosing names. On the reporting names,"
    f" which had no part in the choice, it gives {interval(held)}. That is"
    f" {'above' if held.low > usual else 'not clearly above'} the {signed(usual)} of the study's own setting, so the"
    f" search {'helped' if held.low > usual else 'did not help'}.",
    chosen,
)

# %% [markdown]
# ## What this does not show
#
# A first way of teaching failed, and [the plan](../book/plans.md) was amended after its readouts had been seen.
#
# The lessons use the very emotion words that the report scores, which favours the report. Real history is never
# taught so bluntly, so this is an easy case for both channels. There is one adapter, trained once, and the intervals
# do not cover what a second run might do.
#
# ## Something to try
#
# Draw other towns with `-p seed 1`. This trains a new adapter, which takes a while on a laptop and resumes if it is
# stopped.
