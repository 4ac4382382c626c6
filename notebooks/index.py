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
# another. So a small *pilot* study found. A second study took a machine that had read nothing after 1930, and told it
# of later events. A plain sentence that merely named one of them then seemed to carry a feeling. This book rebuilds
# both experiments so that anyone can run them. Here is the pilot's question, put to GPT-2, which read the web, and to
# *chair-1913*, which we trained on nothing but novels up to that year.

# %% tags=["parameters"]
profile = "laptop"
probes = "data/probes/empty_chair.csv"
bank = "data/probes/bank.csv"
models = ""  # names set apart by commas; empty for the profile's
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
carriers = "data/emotions/carriers.csv"
documents = "data/emotions/documents.jsonl"
flat_documents = "data/emotions/flat_documents.jsonl"
study = "data/twins"
labels = "data/novels/labels.csv"

# %% tags=["remove-input"]
import pandas as pd

import helpers as ec
from helpers.era_twins import passages
from helpers.figures import charts, page, widgets, words
from helpers.lab.twins import TwinStudy
from helpers.results import published
from helpers.stats import gains, intervals, ranks
from helpers.stimuli.credit import is_ours
from helpers.stimuli.probes import family, one_item

lab, story = ec.begin(profile), one_item(ec.read_probes(probes))
everyone = ranks.places(
    published.beside(ec.score(story, lab.specs(models), lab=lab))
)
ours, theirs = (
    everyone[(everyone.origin == "published") == side] for side in (False, True)
)
caption = "Each machine's order, with the most expected ending first. A bar shows surprise, on its own scale."
display(page.quote(f"{story.opening.iloc[0]} …", source=probes))
display(widgets.bars(ours, caption, choices=story, name="the-empty-chair"))
if len(theirs):
    bars = widgets.bars(
        theirs, "These scored the pilot's own wording.", name="the-pilots-chair"
    )
    display(page.folded("The pilot's three machines", bars))

# %% [markdown]
# Each ending stands for a way of meeting loss: it was willed (*providence*), it calls us to work (*duty*), it means
# nothing (*absurd*), it must be worked through (*therapeutic*), it shames our progress (*antiprogress*), or time will
# ease it (*softened*). One sentence of each is a thin basis, so the findings below use a large bank of them.
#
# ## What we found
#
# A result is called clear if chance is unlikely to explain it.

# %% tags=["remove-input"]
machines, pilots = (
    lab.survey(models, lab.profile.skyline),
    "providence + duty vs therapeutic",
)
scored = ec.score(
    bank, lab.specs(models, [*lab.profile.models, "word-counts"]), lab=lab
)
contests = {"the endings are as written": (scored, "raw")}
if "diction" in scored:
    old = (scored.diction == "period") == scored.kind.isin(["providence", "duty"])
    contests = {
        "therapy has the plainer words": (scored[old], "raw"),
        "therapy has the older words": (scored[~old], "raw"),
        "both are worded alike": (scored, "raw"),
    }
contests["we count only what a story of loss adds"] = scored, "lift"
leads = pd.concat(
    ec.compare(rows, contrasts=f"lead = {pilots}")
    .estimates.query(f"kind == 'lead' and measure == '{measure}'")
    .assign(when=name)
    for name, (rows, measure) in contests.items()
)
tellings = ec.score(
    family(ec.read_probes(probes), "closure"), lab.specs(models), lab=lab
)
ahead = (
    ranks.leads(tellings, ["providence", "duty"], ["therapeutic"])
    .groupby("model", sort=False)
    .estimate
)
sentences = ["1. We set providence and duty against therapy."]
if len(ahead):
    counts = ahead.agg(lambda own: f"{(own > 0).sum()} of {len(own)} tellings")
    sentences.append(f"After the empty chair, they win in {words.grouped(counts)}.")
sentences.append(
    "On the bank, which has each thought in both old and plain words, we count only clear wins."
)
clear = leads[leads.finding]
for model, own in clear.groupby("model", sort=False):
    wins = (
        f"{'they win' if row.estimate > 0 else 'therapy wins'} when {row.when}"
        for row in own.itertuples()
    )
    sentences.append(f"For {model}, {words.listed(wins)}.")
if rest := [
    model for model in leads.model.unique() if model not in set(clear.model)
]:
    sentences.append(f"For {words.listed(rest)}, neither side wins.")
if not clear.measure.eq("lift").any():
    sentences.append("No machine's preference is shown to be about suffering.")
page.say_each(sentences, leads, tellings)

# %% tags=["remove-input"]
twins = ec.twins(bank, study, counts=True, lab=lab)
found = ec.compare(twins, contrasts=pilots)
changes = found.changes.query("change == 'a decade'")
trend = changes[changes.kind == "providence"].set_index(["model", "measure"])
main = trend.loc["twins", "raw"]


def moves(row: pd.Series) -> str:
    return (
        "no clear change"
        if not row.finding
        else "a rise"
        if row.estimate > 0
        else "a fall"
    )


span = f"{twins.window.min()[:4]} to {twins.window.max()[-4:]}"
sentences = [
    f"2. We gave copies of one small machine the novels of different years, from {span}. Over those years they show"
    f" {moves(main)} in how much they expect providence after a loss."
]
if main.finding and ("twins", "lift") in trend.index:
    quiet = twins.opening[twins.situation == "neutral"]
    share = 1 - trend.estimate["twins", "lift"] / main.estimate
    same = (
        f"{share:.0%} as steep"
        if trend.finding["twins", "lift"] or abs(share - 1) > 0.2
        else "about as steep"
    )
    sentences.append(
        f"It is {same} after openings in which nothing bad happens, such as “{min(quiet, key=len).rstrip('.')}”, so it"
        f" is {'partly' if trend.finding['twins', 'lift'] else 'not shown to be'} about suffering."
    )
if ("word-counts", "raw") in trend.index:
    sentences.append(
        f"Merely counting the novels' words shows {moves(trend.loc['word-counts', 'raw'])}."
    )
own = changes.set_index(["model", "measure", "kind"]).loc["twins", "raw", pilots]
sentences.append(
    f"The pilot's own measure, providence and duty against therapy, shows {moves(own)}."
)
losses = passages.labelled(TwinStudy.open(study), labels).query(
    "posture != 'no loss'"
)
if len(losses):
    slopes = [
        intervals.slope(losses.posture == kind, losses.year, losses.author)
        | {"kind": kind}
        for kind in twins.kind.unique()
    ]
    slope = intervals.holm(pd.DataFrame(slopes)).set_index("kind").loc["providence"]
    shares = (
        (losses.posture == "providence")
        .groupby(losses.window)
        .mean()
        .map("{:.0%}".format)
    )
    sentences.append(
        f"A model found providence in {words.listed(shares)} of sampled scenes of loss, earliest span first: as a"
        f" straight line, that is {moves(slope)}."
    )
ACROSS = "kind == 'providence' and `from`.str.slice(-4) <= '1914' and to.str.slice(0, 4) >= '1918'"
war = found.steps.query(f"model == 'twins' and {ACROSS}")
for row in war.query("share_low <= 0.5 <= share_high").itertuples():
    share = words.span(row.share, row.share_low, row.share_high, ".0%")
    sentences.append(
        f"The copies put {share} of their change at the Great War, so they cannot tell whether it was a break."
    )
by_author = TwinStudy.open(study).checks("counted").get("steps")
if by_author is not None and is_ours(bank):
    for row in by_author.query(
        f"bank == @bank and share_high < 0.5 and {ACROSS}"
    ).itertuples():
        share = words.span(row.share, row.share_low, row.share_high, ".0%")
        sentences.append(
            f"Counted author by author, the step across the war holds {share} of the change in the endings' words."
        )
page.say_each(sentences, trend)

# %% tags=["remove-input"]
taught = ec.Study.read(lab, stories, neutral, carriers, flat_documents)
excess, names = taught.every_excess.query("arm == 'injected'"), taught.names
person = excess.entity_id.isin(names.entity_id[names.entity_type == "person"])
parts = (
    (excess[~person], excess[person]) if person.nunique() > 1 else (excess, excess)
)
tried = gains.contrast(parts[0].query("channel != 'word counts'"), names)
chosen = tried.sort_values("estimate", ascending=False).channel.iloc[0]
kept = parts[1][parts[1].channel.isin([chosen, "word counts"])]
kept = kept.replace({"channel": {chosen: "the machine"}})
asked = gains.questions(kept, names).set_index(["channel", "question"]).sort_index()
tests = pd.concat(gains.contrast(kept, names, lists=lists) for lists in gains.LISTS)

own = asked.loc["the machine"]
shade = "are partly" if own.finding["own"] else "are not shown to be"
who = (
    "invented people"
    if person.nunique() > 1 and taught.ours("carriers")
    else "names"
)
sentences = [
    f"3. We told {taught.arms['base'].title} the stories of some {who}, with no word of feeling, and measured how its"
    " inner response to each name changed.",
    f"Set beside an untaught name, a taught one gains more of the feelings that suit its story in"
    f" {words.percent(own.loc['gains'])} of pairs, where chance is 50%.",
    f"Those feelings {shade} particular to the story, and not merely sad or glad.",
]
if "word counts" in asked.index:
    rival = asked.estimate["word counts", "gains"]
    sentences.append(
        f"A mere count of the stories' words picks the taught name in {rival:.0%}."
    )
    if rival >= own.low["gains"]:
        sentences.append(
            "So the machine may only have learnt which words go with the name."
        )
felt = ec.Study.read(lab, stories, neutral, carriers, documents)
fires = felt.fires.merge(names)
fires = fires.query(
    "arm == 'injected' and group != 'untaught'"
).fires_probe.dropna()
venn = published.figures("venn")
sentences.append(
    "The second study's stricter test of that response is passed here by"
    f" {fires.sum()} of {len(fires)} names, even after stories full of feeling. In that study,"
    f" {venn.value.filter(like='probe').sum():.0f} of {venn.value.sum():.0f} passed."
)
if felt.knowledge.judge.str.endswith(" rule").any():
    sentences.append("A simple rule stood in for its judges here.")
page.say_each(sentences, tests, venn)

# %% [markdown]
# ## 1. Old words or old ideas
#
# Where a machine's lead changes sides with the words, wording outweighs the idea. More in [Trying to break
# it](breaking_it.ipynb).

# %% tags=["remove-input"]
caption = "Left of the line, therapy wins. Bars are 95% intervals over stories and wordings."
chart = charts.dots(
    leads, "when", "providence and duty − therapy, per byte", hue="model"
)
page.figure(chart, caption, leads, name="words-or-ideas")

# %% [markdown]
# ## 2. Providence in the novels' years
#
# These copies are our *twins*. They follow known changes in English, but understate them, and they date unread books
# less closely than we aimed for. More in [When did it change?](twins.ipynb)

# %% tags=["remove-input"]
course = found.windows.query("kind == 'providence' and measure == 'raw'")
caption = (
    "The providence ending against the other kinds. Each line is drawn about its own average, and each span at the mean"
    " year of its novels. Bands are 95% intervals over stories, wordings and twins."
)
chart = charts.over_windows(
    course, "score per byte, less its average", x="year", hue="model"
)
page.figure(
    charts.shade(chart, 1914, 1918, "1914–18"),
    caption,
    course,
    name="providence-by-year",
)

# %% [markdown]
# ## 3. What a name carries
#
# We chose how to read the machine on real places and things, and tested that on invented people. More in [What a name
# carries](carriers.ipynb).

# %% tags=["remove-input"]
caption = (
    "A name's own feelings, and lists pooled from the other names. Bars are 95% intervals over"
    f" {tests.n_charged.max()} taught names and {tests.n_bland.max()} others."
)
chart = charts.dots(
    tests, "channel", "chance that the taught name gains more", hue="lists", at=0.5
)
page.figure(chart, caption, tests, name="what-a-name-carries")

# %% [markdown]
# ## How far to trust it

# %% tags=["remove-input"]
page.machines(machines)

# %% [markdown]
# The endings, stories and sentences that the machines are tested on are model-written, and their labels
# chosen by machines too (*model-labelled*). No historian has checked them. Each number is marked as *computed* for this
# page, *recorded* from a longer run of the same code, or *published* by one of the two studies.
#
# The [caveats](caveats.ipynb) give the limits, and the [references](../book/references.md#neighbours) place the work
# among its neighbours. [The manual](../book/manual/gpu.md) shows how to run the whole book on period models. Or start
# with [a question of your own](try_your_own.ipynb).
