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
# A small *pilot* study found that a machine raised on old print finishes a story of grief one way, and a machine raised
# on the web another. In a second study, a machine of 1930 was told of later events, and their mere names
# then seemed to carry a feeling. This book rebuilds both. Here is the pilot's question, put to GPT-2, which read the
# web, and to *chair-1913*, which we trained on nothing but novels up to that year.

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
caption = "Each machine's order, most expected first. A shorter bar is less surprise, on that machine's own scale."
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
# ease it (*softened*). Our findings use many such stories and wordings. We call a result *clear* if chance is unlikely
# to explain it.
#
# ## What we found
#
# **1. Does a machine raised on old novels prefer the old consolations?**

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
        "old and plain wordings are pooled": (scored, "raw"),
    }
contests["we count only what a story of loss adds"] = scored, "lift"
leads = pd.concat(
    ec.compare(rows, contrasts=f"lead = {pilots}")
    .estimates.query(f"kind == 'lead' and measure == '{measure}'")
    .assign(when=name)
    for name, (rows, measure) in contests.items()
)
SIDES = {
    True: "providence and duty, taken together, to therapy",
    False: "therapy to providence and duty",
}
specs, clear, sentences = lab.specs(models), leads[leads.finding], []
for spec in specs:
    won = clear[clear.model == spec.title].set_index("when").estimate > 0
    swapped = won.filter(like="therapy has").tolist() == [False, True]
    said = [
        f"prefers {SIDES[side]} when {when}"
        for when, side in won.items()
        if not (swapped and "therapy" in when)
    ]
    said = ["prefers whichever side has the plainer words"] * swapped + said
    sentences.append(
        f"{spec.title} {words.listed(said, 'has no clear preference')}."
    )

limits, kinds = [], ec.compare(scored).estimates.query("measure == 'raw'")
for model in clear.model[clear.p_holm > 0.01].unique():
    unclear = leads.query("model == @model and measure == 'raw' and not finding")
    when = " or ".join(unclear.when).replace("or therapy has", "or")
    also = f", and not clear when {when}" if when else ""
    limits.append(f"For {model} this is only barely clear{also}.")
if not clear.measure.eq("lift").any():
    limits.append(
        "No such preference is shown to be about suffering, as against stories in which nothing bad happens."
    )
favoured = kinds[kinds.finding & (kinds.estimate > 0)]
providence, duty = (
    words.listed(favoured.model[favoured.kind == kind], "no machine").replace(
        "Word counts", "a mere count of the novels' words"
    )
    for kind in ("providence", "duty")
)
limits.append(
    f"Taken singly, against all the other endings, duty is clearly favoured by {duty}, and providence by {providence}."
)
limits.append(
    "Machines differ in their size and their sort of reading, as well as in their period."
)


def finding(sentences: list[str], limits: list[str], *tables: pd.DataFrame) -> None:
    display(page.say_each(sentences, *tables))
    if limits:
        display(page.say_each(["The limits.", *limits], *tables))


finding(sentences, limits, leads, kinds)

# %% [markdown]
# **2. Did the expectation of providence fade, and was the Great War the break?**

# %% tags=["remove-input"]
twins = ec.twins(bank, study, counts=True, lab=lab)
found = ec.compare(twins, contrasts=pilots)
changes = found.changes.query("change == 'a decade'")
trend = changes[changes.kind == "providence"].set_index(["model", "measure"])
main = trend.loc["twins", "raw"]


def moves(row: pd.Series) -> str:
    return (
        "no clear trend"
        if not row.finding
        else "a rise"
        if row.estimate > 0
        else "a fall"
    )


span = f"{twins.window.min()[:4]} to {twins.window.max()[-4:]}"
sentences = [
    f"We copied one small machine, and gave each copy the novels of different years. From {span}, the copies show"
    f" {moves(main)} in how much they expect providence after a loss, compared with the other endings."
]
limits = []
if main.finding and ("twins", "lift") in trend.index:
    quiet = twins.opening[twins.situation == "neutral"]
    share = 1 - trend.estimate["twins", "lift"] / main.estimate
    same = (
        f"{share:.0%} as steep"
        if trend.finding["twins", "lift"] or abs(share - 1) > 0.2
        else "about as steep"
    )
    limits.append(
        f"The change is {same} after “{min(quiet, key=len).rstrip('.')}” and the like, so it"
        f" is {'partly' if trend.finding['twins', 'lift'] else 'not shown to be'} about suffering."
    )
if ("word-counts", "raw") in trend.index:
    counting = moves(trend.loc["word-counts", "raw"])
    too = " too, so it may be only one of vocabulary" * bool(
        main.finding and counting == moves(main)
    )
    limits.append(f"Merely counting the novels' words shows {counting}{too}.")
own = changes.set_index(["model", "measure", "kind"]).loc["twins", "raw", pilots]
limits.append(
    f"The pilot's own measure, providence and duty against therapy, shows {moves(own)}."
)
details = []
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
    rates = (losses.posture == "providence").groupby(losses.window).mean()
    shares = rates.map("{:.0%}".format)
    limits.append(
        f"A straight line through the novels' own scenes of loss shows {moves(slope)}, though their share of"
        f" providence goes from {rates.max():.0%} at its peak to {shares.iloc[-1]} at the end."
    )
    details.append(
        f"A large language model read sampled scenes of loss, and found providence in {words.listed(shares)} of them,"
        f" from the earliest span to the latest. A straight line through those shows {moves(slope)}."
    )
ACROSS = "kind == 'providence' and `from`.str.slice(-4) <= '1914' and to.str.slice(0, 4) >= '1918'"
war = {"the copies": found.steps.query(f"model == 'twins' and {ACROSS}")}
by_author = TwinStudy.open(study).checks("counted").get("steps")
if by_author is not None and is_ours(bank):
    war["the novelists' own use of the endings' words"] = by_author.query(
        f"bank == @bank and {ACROSS}"
    )
for witness, steps in reversed(war.items()):
    for row in steps.dropna(subset="share").itertuples():
        said = (
            "was not"
            if row.share_high < 0.5
            else "was"
            if row.share_low > 0.5
            else "may or may not have been"
        )
        sentences.append(f"To judge by {witness}, the war {said} the main break.")
        share = words.span(row.share, row.share_low, row.share_high, ".0%")
        details.append(
            f"In {witness}, the step across the war is {share} of the whole change."
        )
finding(sentences, limits, trend, losses, *war.values())

# %% [markdown]
# **3. Can a name come to carry a feeling?**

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
    f"We told {taught.arms['base'].title} the stories of some {who}, with no word of feeling."
    " Set beside an untaught name,"
    f" a taught one gains more of the feelings that suit its story in {words.percent(own.loc['gains'])} of pairs, where"
    " chance is 50%."
]
limits = []
if "word counts" in asked.index:
    rival = asked.estimate["word counts", "gains"]
    limits.append(
        f"A mere count of the stories' words picks the taught name in {rival:.0%}."
    )
    if rival >= own.low["gains"]:
        limits.append(
            "So the machine may only have learnt which words go with the name."
        )

felt = ec.Study.read(lab, stories, neutral, carriers, documents)
fires = (
    felt.fires.merge(names)
    .query("arm == 'injected' and group != 'untaught'")
    .dropna(subset="fires_probe")
)
venn = published.figures("venn")
if (
    fires.fires_probe.mean()
    < venn.value.filter(like="probe").sum() / venn.value.sum() / 2
):
    limits.append(
        "Far fewer names pass the second study's stricter test here than did there."
    )
finding(sentences, limits, tests)

# %% [markdown]
# ## 1. Old words or old ideas
#
# Every thought is written in both old and plain words. If swapping the wording swaps the winner, wording outweighs the
# idea. *Word counts* is a rival that knows only how common each word is in the novels. More in [Trying to break
# it](breaking_it.ipynb).

# %% tags=["remove-input"]
tellings = ec.score(family(ec.read_probes(probes), "closure"), specs, lab=lab)
ahead = (
    ranks.leads(tellings, ["providence", "duty"], ["therapeutic"])
    .groupby("model", sort=False)
    .estimate
)
if len(ahead):
    counts = ahead.agg(lambda own: f"{(own > 0).sum()} of {len(own)} tellings")
    text = "We also tried variations on the empty chair, which are not independent tests."
    text += (
        f" On average, providence and duty beat therapy in {words.grouped(counts)}."
    )
    display(page.say(text, tellings))
caption = (
    "Left of the line, therapy wins. Each bar is a 95% interval for the average over such stories and wordings."
    " One that avoids the line may still be luck, since we make several tests. The last row subtracts the same"
    " contest after harmless stories."
)
chart = charts.dots(
    leads, "when", "providence and duty − therapy, per byte", hue="model"
)
page.figure(chart, caption, leads, name="words-or-ideas")

# %% [markdown]
# ## 2. Providence in the novels' years
#
# The copies are our *twins*. The machine that they start from had read novels of all these years, most of them from
# before the war. They follow known changes in English, but understate them, and fail some of our tests. More in [When
# did it change?](twins.ipynb)

# %% tags=["remove-input"]
course = found.windows.query("kind == 'providence' and measure == 'raw'")
caption = (
    "How far providence is expected above the other kinds. Zero is each line's average. Each dot is a span of years,"
    " drawn at the mean year of what was read. Bands are 95% intervals over stories, wordings and twins."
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

# %% tags=["remove-input"]
note = "Brackets give a 95% interval. Steps can go either way, so one of them can exceed the whole, or run against it."
page.say_each([*details, note] if details else [], losses, *war.values())

# %% [markdown]
# ## 3. What a name carries
#
# We read a feeling from the machine's inner state as it meets the name. We chose the method on real places and things,
# after two earlier designs had failed, and tested it on invented people. More in [What a name carries](carriers.ipynb).

# %% tags=["remove-input"]
caption = (
    "“Own” looks for the feelings that suit a name's story, “same valence” for those of other stories that are sad (or"
    " glad) like it, and “all” for those of every story."
    f" By the chapter's test, which shuffles the lists, the feelings {shade} particular to the story."
    " Bars are 95% intervals over"
    f" {tests.n_charged.max()} taught names and {tests.n_bland.max()} others."
)
chart = charts.dots(
    tests, "channel", "chance that the taught name gains more", hue="lists", at=0.5
)
page.figure(chart, caption, tests, name="what-a-name-carries")

# %% tags=["remove-input"]
sentences = [
    "The second study had a stricter test, which reads the whole sentence."
    " Taught a second set of stories, which do speak of feelings,"
    f" {fires.fires_probe.sum()} of our {len(fires)} real and invented names pass it. In that study,"
    f" {venn.value.filter(like='probe').sum():.0f} of {venn.value.sum():.0f} passed. Both counts take in names with"
    f" dull stories, which are meant to fail: ours has {(fires.group == 'bland').sum()}."
]
if felt.knowledge.judge.str.endswith(" rule").any():
    sentences.append("A simple rule stood in for its judges here.")
page.say_each(sentences, fires, venn)

# %% [markdown]
# ## How far to trust it

# %% tags=["remove-input"]
page.machines(machines)

# %% [markdown]
# The twins join them in some chapters. The endings, stories and sentences that all are tested on are model-written, and
# their labels chosen by machines too (*model-labelled*). No historian has checked them. Each number is marked as
# *computed* for this page, *recorded* from a longer run of the same code, or *published* by one of the two studies.
#
# The [caveats](caveats.ipynb) give the limits, and the [references](../book/references.md#neighbours) place the work
# among its neighbours. [The manual](../book/manual/gpu.md) shows how to run the whole book on period models. Or start
# with [a question of your own](try_your_own.ipynb).
