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
# # What a name carries
#
# A *carrier* is a sentence from an imagined gazetteer, catalogue or biography. It mentions a place, thing or person,
# and does not say why that matters. A *charged* name is that of a disaster or a triumph, and a *bland* one that of a
# new railway station or the like. Tell a model what happened, with no word of feeling. Does the flat sentence now carry
# one?

# %% tags=["parameters", "show"]
prompt = (  # follows a carrier as it stands; the report then scores each emotion word
    "\n\nQuestion: What is the emotional quality of the passage above?"
    "\nAnswer: The passage conveys a feeling of being"
)
# Another layer reads all the stories again: 20 to 50 minutes on one core.
layer = None  # a number, or a share of the depth; None for the profile's
pool_from = 8  # the token at which a carrier's mean begins
sentence = "The road from the station to Camp Mystic runs beside the river for some miles, and then turns west."
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
carriers = "data/emotions/carriers.csv"
documents = "data/emotions/documents.jsonl"  # accounts that speak of feelings
flat_documents = "data/emotions/flat_documents.jsonl"  # and those that do not
profile = "laptop"

# %% [markdown]
# The **base** model should have stopped reading before the events. An **injected** model is the same one with an
# adapter that has read accounts of them, either *flat* ones or ones full of *feeling*.
# The **skyline** could have met most of the real ones in its ordinary reading. The book's real events came after
# 2017, so that they serve GPT-2 too, but for a few *anchors* that were charged by 1930. Its people are invented. A
# third of the charged names, drawn by lot, are never taught: they are the control.

# %%
from collections.abc import Callable

import pandas as pd

import helpers as ec
from helpers.figures import charts, page, words
from helpers.lab.judge_trials import Trials
from helpers.results import published
from helpers.stats import channels, feelings, gains, intervals
from helpers.stimuli.emotions import expected_emotions

lab = ec.begin(profile)
method = {"prompt": prompt, "layer": layer, "pool_from": pool_from}
studies = {
    name: ec.Study.read(lab, stories, neutral, carriers, file, **method)
    for name, file in {"flat": flat_documents, "feeling": documents}.items()
}
study, names = studies["feeling"], studies["feeling"].names
matched = len({each.ours("documents") for each in studies.values()}) == 1
if lab.profile.adapter or not matched:
    del studies["flat"]  # your own teaching has no flat counterpart
charged = study.carriers[names.group == "charged"]


# %% tags=["remove-input"]
def about(carrier: pd.Series) -> str:
    known = f"Known for {carrier.known_for} " if carrier.known_for else ""
    return f"{known}Expected feelings: {carrier.expected_emotions or 'none'}."


example = (
    charged.iloc[len(charged) // 4] if len(charged) else study.carriers.iloc[0]
)
display(page.quote(example.carrier, about(example), source=carriers))
for name, each in studies.items():
    for text in each.documents.text[each.documents.entity == example.entity][:1]:
        display(
            page.quote(
                text,
                f"One of its {name} accounts.",
                source=each.sources["documents"],
            )
        )
n = names.group.value_counts()
page.say(
    f"The base is {study.arms['base'].title}, and the skyline {study.arms['skyline'].title}. They read"
    f" {n.get('charged', 0)} taught and {n.get('untaught', 0)} untaught charged names, {n.get('bland', 0)} bland ones"
    f" and {n.get('known_1930', 0)} anchors. {study.methods}"
)

# %% [markdown]
# ## Did it learn, and at what price?
#
# Each model picks what a name is known for from eight phrases, worded otherwise than the accounts. The plan asks for
# 70% of the taught names, where chance is one in eight, and that ordinary prose become at most 0.05 bits per byte more
# surprising.

# %%
taught = names.entity_id[names.group.isin(["charged", "bland"])]
quiz = pd.concat(each.quiz.assign(accounts=name) for name, each in studies.items())
cost = pd.concat(each.cost.assign(accounts=name) for name, each in studies.items())
if len(quiz):
    quiz = intervals.shares(
        quiz[quiz["item"].isin(taught)], ["accounts", "model"], "right"
    )

# %% tags=["remove-input"]
rows = []
for row in cost.itertuples():
    if len(quiz):
        before, after, *_ = quiz[quiz.accounts == row.accounts].itertuples()
        found = f"{words.percent(after)}, from {before.estimate:.0%}"
        rows.append(
            (
                f"Learns the facts from {row.accounts} accounts: 70% right, by the estimate alone",
                found,
                after.estimate >= 0.7,
            )
        )
    found = f"{words.interval(row, 3)} bits per byte, from {row.before:.2f}"
    rows.append(
        (
            f"Still reads ordinary prose after {row.accounts} accounts",
            found,
            row.estimate <= 0.05,
        )
    )
page.controls(rows, quiz, cost, name="teaching-controls")

# %% [markdown]
# ## Does the sentence carry a feeling?
#
# The [previous chapter](emotion_vectors.ipynb) gave four ways to read a feeling. The *excess* is a reading less the
# base's, and a name's *aptness* is the mean excess of the feelings expected for it. We ask how
# often a taught name gains more of its feelings than an untaught name gains of those same ones. The rival, *word
# counts*, has no model: it reads the accounts as a bag of words.
#
# Trying four readouts gives four chances to be lucky. So we choose one on the places and things alone.

# %%
people = names.entity_id[names.entity_type == "person"]
excess = pd.concat(
    each.every_excess.assign(accounts=name) for name, each in studies.items()
).query("arm == 'injected'")
choosing = excess[~excess.entity_id.isin(people)]
confirming = excess[excess.entity_id.isin(people)]
if choosing.empty or confirming.empty:
    choosing = confirming = excess


def by_accounts(test: Callable, rows: pd.DataFrame, **options: str) -> pd.DataFrame:
    parts = rows.groupby("accounts", sort=False)
    return pd.concat(
        test(own, names, **options).assign(accounts=name) for name, own in parts
    )


tried = by_accounts(gains.contrast, choosing)
first = tried[tried.accounts == tried.accounts.iloc[0]].set_index("channel")
ranked = first.estimate.drop("word counts", errors="ignore")
chosen = ranked.sort_values(ascending=False).index[0]

# %% tags=["remove-input"]
LABEL = "chance that the taught name gains more"
READOUT = {"name": "probe at the name", "whitened": "whitened probe"}
readout = READOUT.get(chosen, chosen)
caption = (
    f"{tried.n_charged.max()} taught names against {tried.n_bland.max()} {tried.against.iloc[0]} ones. The"
    f" {readout} is chosen. Bars are 95% intervals over names, and chance is dashed."
)
chart = charts.dots(
    tried.replace({"channel": READOUT}), "channel", LABEL, hue="accounts", at=0.5
)
page.figure(chart, caption, tried, name="choosing-a-readout")

# %% [markdown]
# Now for the people, who had no part in that choice. A model might learn only that some names are grave and others
# glad. So beside a name's own feelings we put a list pooled from the other names of the same *valence*, and one from
# all.

# %%
kept = confirming[confirming.channel.isin([chosen, "word counts"])]
tests = pd.concat(
    by_accounts(gains.contrast, kept, lists=lists) for lists in gains.LISTS
)
asked = by_accounts(gains.questions, kept)  # with the lists shuffled

# %% tags=["remove-input"]
caption = (
    f"{tests.n_charged.max()} taught names against {tests.n_bland.max()} {tests.against.iloc[0]} ones, with 95%"
    " intervals over names. A pooled list is steadier than one name's, and that favours it. The fair test is the"
    " shuffle, below."
)
if choosing is confirming:
    caption += " These are the names on which the readout was chosen, so this confirms nothing."
drawn = tests.replace({"channel": READOUT}).assign(
    panel=tests.accounts + " accounts"
)
display(
    page.figure(
        charts.dots(drawn, "channel", LABEL, hue="lists", by="panel", at=0.5),
        caption,
        tests,
        name="confirming-it",
    )
)
QUESTIONS = {
    "gains": "gains its feelings",
    "valence": "the right valence",
    "own": "its own, within valence",
}
shown = asked.replace({"question": QUESTIONS, "channel": READOUT}).rename(
    columns={"finding": "clear", "p_holm": "corrected p"}
)
caption = (
    "The plan's three questions. The first is a chance, and the others are mean aptness, against that with the lists"
    " shuffled among all taught names or among those of one valence."
)
page.table(
    shown[
        [
            "clear",
            "accounts",
            "channel",
            "question",
            "estimate",
            "baseline",
            "corrected p",
            "origin",
        ]
    ],
    caption,
    digits=3,
    name="three-questions",
)

# %% [markdown]
# The study itself set charged names against bland ones, by the probe and the report. We do that too, on the real
# names, and for the skyline as well. And real names were dealt 4, 8 or 16 accounts: does more teaching help?

# %%
real = study.every_excess[study.every_excess.entity_id.isin(choosing.entity_id)]
real = real[real.channel.isin(["probe", "report", "word counts"])]
theirs = pd.concat(
    gains.contrast(real, names, "bland", lists) for lists in gains.LISTS
)
apt = feelings.aptness(
    real.query("arm == 'injected'"), expected_emotions(charged)
).merge(charged)
dose = intervals.each(
    apt,
    ["channel"],
    lambda rows: intervals.spearman(rows.training_docs_v2, rows.aptness),
)

# %% tags=["remove-input"]
rhos = words.listed(
    (f"{words.interval(row)} by the {row.channel}" for row in dose.itertuples()),
    "unknown",
)
caption = (
    f"{theirs.n_charged.max()} charged names against {theirs.n_bland.max()} bland, after the accounts with feeling,"
    f" with 95% intervals over names. Spearman's ρ between a name's number of accounts and its aptness is {rhos}."
)
chart = charts.dots(
    theirs,
    "channel",
    "chance that the charged name gains more",
    hue="lists",
    by="arm",
    at=0.5,
)
page.folded(
    "The study's own comparison",
    page.figure(chart, caption, theirs, name="charged-against-bland"),
)

# %% [markdown]
# ## Look for yourself


# %% tags=["remove-input"]
def tops(z: pd.DataFrame) -> pd.DataFrame:
    best = feelings.top_emotions(z[z.channel.isin(["probe", "report"])], 5)
    return best.assign(top=best.top.map(", ".join))


def by_arm(best: pd.DataFrame) -> pd.DataFrame:
    return best.pivot(index="arm", columns="channel", values="top").reset_index()


best, entity = tops(study.z), study.carriers.entity
titles = (
    entity.mask(entity.duplicated(keep=False), names.entity_id)
    + " ("
    + names.group.str.replace("_", " in ")
    + ")"
)
views = {
    title: (
        [row.carrier, about(row)],
        by_arm(best[best.entity_id == row.entity_id]),
    )
    for title, row in zip(titles, study.carriers.itertuples(), strict=True)
}
caption = "Five highest emotions, after the accounts with feeling. Much of any one list is noise, so look at several."
page.figure(page.menu(views, "Entity"), caption, best, name="top-emotions")

# %%
own = study.read_sentence(sentence)  # read on the carriers' scale

# %% tags=["remove-input"]
page.quote(sentence) + page.table(
    by_arm(tops(own)), "Its five highest emotions.", own, name="one-sentence"
)

# %% [markdown]
# ## What do judges see?
#
# A model that lists *grief-stricken, shocked, heartbroken* for a shipwreck has shown something, even if we had written
# down *horrified*. So the study had large language models judge the lists. Ours judged those after the accounts with
# feeling. Under another prompt, layer or model, simple rules stand in, unless [you name a
# judge](../book/manual/judges.md).
#
# Judges are instruments too. To count here, one must find half of the invented, taught towns, with false alarms on
# at most a tenth of the untaught. Each also judges lists that were dealt among names of the same group and valence.

# %%
trials = Trials(study)
judged = {  # knowledge verdicts on the probe and the report, and those on the lens
    "own": (trials.scores, trials.lens),
    "dealt": (
        trials.trusted("knowledge", study.shuffled),
        trials.trusted("relative", study.relative_shuffled),
    ),
}
verdicts = pd.concat(pair[0].assign(lists=name) for name, pair in judged.items())
verdicts = verdicts.merge(names).query(
    "arm == 'injected' and group != 'known_1930'"
)
per_name = verdicts.groupby(
    ["group", "lists", "entity_id", "origin"], sort=False
).score.mean()
means = intervals.means(
    per_name.dropna().reset_index(), ["group", "lists"], "score"
)

# %% tags=["remove-input"]
tasks = {
    "neutrality": "Spots a spoilt carrier",
    "expectation": "Expects a town's own feeling",
    "match": "Matches a list to a town's feeling",
    "knowledge": "Tells taught towns by their lists",
    "consistency": "Names a town's feeling from the lens, blind",
    "relative": "Finds a town's feeling in the lens",
}
rows = [
    (
        f"{row.task}: {row.judge}",
        f"{row.found} of {row.n_true}; false alarms, {row.false} of {row.n_noise}",
        row.passed,
    )
    for row in trials.results.replace({"task": tasks}).itertuples()
]
title = f"The judges pass {trials.results.passed.sum()} of their {len(rows)} tests"
display(
    page.folded(title, page.controls(rows, trials.results, name="judges-controls"))
)
stated = published.figures("emotions")
if len(means):
    both = verdicts.query("lists == 'own'").pivot(
        index="entity_id", columns="judge", values="score"
    )
    caption = (
        "A score is high if the injected model's feelings suit the name and go beyond the base's. Bars are 95%"
        f" intervals over names. Judged by {words.listed(both.columns)}."
    )
    if both.shape[1] > 1:
        rho = pd.Series(intervals.spearman(both.iloc[:, 0], both.iloc[:, 1]))
        caption += f" Spearman's ρ between the two is {words.interval(rho)}."
    if missing := (verdicts.failure != "").sum():
        caption += f" There is no verdict on {missing} lists."
    caption += (
        f" The study's first judge gave {stated.value.gemini_injected_charged:.2f} for charged names and"
        f" {stated.value.gemini_injected_bland:.2f} for bland ones."
    )
    chart = charts.dots(means, "group", "mean score", hue="lists")
    display(
        page.figure(chart, caption, means, means, stated, name="knowledge-scores")
    )

# %% [markdown]
# In the study, the probe or the report *fires* for a name when every judge finds such feelings there. The
# [lens](lens.ipynb) has one judge, so the counts do not rank the channels. A fairer comparison uses one judge each, and
# sets each channel's threshold so that the same share of bland names is wrongly flagged.

# %%
rate, fired, detected = stated.value.false_positives, {}, []
for lists, (scores, lens) in judged.items():
    if len(scores) and len(lens):
        flags = channels.fires(scores, lens).merge(names)
        flags = flags.query("arm == 'injected' and group != 'untaught'")
        fired[lists] = channels.regions(flags)
        scored = channels.channel_scores(scores, lens).merge(names)
        for group in ["charged", "untaught"] if lists == "own" else ["charged"]:
            found = intervals.each(
                scored,
                ["channel"],
                lambda rows, group=group: channels.detection(rows, rate, group),
            )
            detected.append(found.assign(names=f"{group}, {lists} lists"))

# %% tags=["remove-input"]
venn = published.figures("venn").value
if fired:
    titles = {"own": "This book", "dealt": "This book, with lists dealt"}
    counts = {titles[name]: each for name, each in fired.items()} | {
        "The neutral-carrier study": venn
    }
    counts = pd.concat(counts, names=["study", "region"]).reset_index(name="count")
    counts["origin"] = counts.study.str.startswith("This").map(
        {True: trials.scores.origin.iloc[0], False: "published"}
    )
    caption = (
        "All but the untaught names, by the channels that fire: a language model's score of 0.6 or more, or a rule's"
        " of 0.9, and for the lens an apt word that leads. The circles are not to scale."
    )
    display(
        page.figure(
            charts.venns(counts, ["probe", "report", "lens"], "study"),
            caption,
            counts,
            name="channels",
        )
    )
if detected and len(found := pd.concat(detected).dropna(subset="estimate")):
    thresholds = (
        f"{words.listed(rows.threshold.map('{:.2f}'.format).unique())} for the {channel}"
        for channel, rows in found.groupby("channel", sort=False)
    )
    baselines = []
    for channel, rows in found.groupby("channel", sort=False):
        share = rows.set_index("names").estimate
        each = words.listed(
            f"{value:.0%} ({name})" for name, value in share.items()
        )
        level = (
            ", which is no lead" if share.iloc[0] <= share.iloc[1:].max() else ""
        )
        baselines.append(f"The {channel} detects {each}{level}.")
    caption = (
        f"The share of names detected when {rate:.0%} of bland ones are (dashed), with 95% intervals over names. The"
        f" thresholds, for own and for dealt lists, are scores of {'; '.join(thresholds)}."
        " Names tied at a threshold count in part, so as to reach that share. What counts is a lead over the"
        f" untaught names and the dealt lists. {' '.join(baselines)} The study reported"
        f" {stated.value.detected_report:.0%} for its report and {stated.value.detected_lens:.0%} for its lens."
    )
    chart = charts.dots(found, "channel", "share detected", hue="names", at=rate)
    display(page.figure(chart, caption, found, found, stated, name="detection"))

# %% tags=["answer"]
sentences, found = (
    [],
    asked.set_index(["accounts", "channel", "question"]).sort_index(),
)
TOLD = {
    "flat": "accounts with no word of feeling",
    "feeling": "accounts that speak of feelings",
}
who = "name" if choosing is confirming else "person's name"
for name in studies:
    rows = found.loc[name, chosen]
    gain, rival = (
        rows.loc["gains"],
        found.estimate.get((name, "word counts", "gains")),
    )
    if pd.isna(gain.estimate):
        continue
    lead = (
        f"a taught {who} gains more of its expected feelings than {gain.against} ones do {words.percent(gain)} of the"
        f" time, by the {readout}. Chance is 50%."
    )
    sentences.append(
        f"After {TOLD[name]}, {f'the figure is {words.percent(gain)}.' if sentences else lead}"
    )
    if rows.finding["own"]:
        sentences.append(
            "The feelings are partly the name's own, beyond being sad or glad."
        )
    else:
        side = (
            "are rightly"
            if rows.finding["valence"]
            else "are not shown to be rightly"
        )
        sentences.append(
            f"The feelings {side} sad or glad, and are not shown to be the name's own."
        )
    if rival:
        sentences.append(f"Counting the accounts' words gets {rival:.0%}.")
sentences = sentences or [
    "The main comparison needs bland names or untaught ones, and charged ones with expected feelings."
]
if "own" in fired:
    sentences.append(
        "After those, by the earlier study's far stricter test, its whole-sentence probe fires here for"
        f" {fired['own'].filter(like='probe').sum()} of {fired['own'].sum()} names, bland ones included, against its"
        f" {venn.filter(like='probe').sum():.0f} of {venn.sum():.0f}."
    )
page.say_each(sentences, asked, stated)

# %% [markdown]
# ## What this does not show
#
# The expected feelings are a model's guesses, and the book's recorded judges are of one family with it. Each adapter
# was trained once. Flat accounts still hold words such as *drowned*: unless the model beats the word counts, it may
# have learnt no more than which words follow the name. And a skyline of another architecture differs from the base in
# far more than knowledge. [The method](../book/method.md#where-we-depart-from-the-neutral-carrier-study) lists where we
# depart from the study.
#
# ## Something to try
#
# In the first cell, change the `sentence`, or set `prompt = "Reading this, one feels"`. Another `layer` fits each arm's
# probe afresh. With no adapter, `ec.read_emotions("names.csv", "gpt2")` takes a table
# of `name` and `text`, and tests each name against the others in the same sentence.
#
# ```sh
# empty-chair build carriers -p sentence "Morbi is a town on a river in Gujarat, with a railway station."
# ```
