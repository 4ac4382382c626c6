# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - models
#   - ladder
#   - skyline
# ---

# %% [markdown]
# # What none of this shows
#
# How far can any of this be trusted?

# %% tags=["parameters", "show"]
probes = "data/probes/empty_chair.csv"
first = ["providence", "duty"]
second = ["therapeutic"]
unit = "byte"  # or "token", "word" or "sum"
cutoff = 1913  # the year against which each machine is tested for leaks
terms = "data/checks/terms.csv"
models = ""  # names set apart by commas; empty for the profile's
profile = "laptop"

# %% [markdown]
# None of the limits on this page is folded away. The first nine are the pilot's own, in our words. Where we can test
# one on our own machines, we do.

# %%
import pandas as pd

import helpers as ec
from helpers.cutoff import english
from helpers.era_twins import controls
from helpers.figures import charts, page, words
from helpers.lab.twins import TwinStudy
from helpers.results import published
from helpers.stats import intervals, normalising, placing, ranks
from helpers.stimuli.probes import family, one_item

lab, stated = ec.begin(profile), published.figures("pilot")
versions = family(ec.read_probes(probes), "closure")
story, ours = one_item(versions), lab.specs(models)
label = (
    f"{words.listed(first)} − {words.listed(second)}, {normalising.phrase(unit)}"
)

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
# but for the dates. The pilot proposed it and did not build it. [Our twins](twins.ipynb) had read novels of every
# span before their own. So we also built the pilot's design in miniature: tiny models that have read nothing but the
# novels of one span of years. Those of a much earlier span are their control.

# %%
scratch, pilots = "data/interwar", "providence + duty vs therapeutic"
small = TwinStudy.open(scratch)
earliest, before, after = small.design.windows
banked = ec.twins("data/probes/bank.csv", scratch, counts=True, unit=unit, lab=lab)
whole = ec.compare(banked, contrasts=pilots)
war = ec.compare(banked.query("window >= @before"), contrasts=pilots).changes
war = war.query("change != 'a decade' and (model == 'twins' or measure == 'raw')")

five = family(ec.read_probes("data/probes/empty_chair.csv"), "closure")
five = ec.twins(five, scratch, unit=unit, lab=lab)
five = ranks.leads(
    five.assign(model=five.window), ["providence", "duty"], ["therapeutic"]
)

# %% tags=["remove-input"]
named = {"model": {"twins": "from scratch"}}
caption = (
    f"From {before} to {after}. In each span, {small.design.scratch_replicates} models read"
    f" {small.design.scratch.tokens:,} tokens each, by different authors. Lift is what a story of suffering adds. Word"
    " counts know only how often the same authors use each word. Bars are 95% intervals over stories, wordings and"
    " these two spans' models."
)
chart = charts.dots(
    war.replace(named),
    "kind",
    f"change, {normalising.phrase(unit)}",
    hue="model",
    by="measure",
)
display(
    page.figure(
        chart, caption, war.replace(named), name="from-scratch-across-the-war"
    )
)

own = war.query("model == 'twins'")
clear = own[own.finding]
ahead = (five.estimate > 0).groupby(five.model).sum()
fall = whole.changes.query(
    "kind == 'providence' and measure == 'raw' and change != 'a decade'"
).set_index("model")
step = whole.steps.query("kind == 'providence' and to == @after").set_index("model")
sentences = [
    f"Across the war, these models show a clear change in {words.listed(clear.kind.unique(), 'no kind of ending')}.",
    f"Of our {five['item'].nunique()} versions of the empty chair, providence and duty lead therapy in"
    f" {words.listed(f'{n} for {window}' for window, n in ahead.items())}.",
]
for model, who in [("word-counts", "their word counts"), ("twins", "the models")]:
    sentences.append(
        f"Since {earliest}, providence moves by {words.interval(fall.loc[model], 3)} in {who},"
        + (
            " and the war's step holds"
            f" {words.span(*step.loc[model, ['share', 'share_low', 'share_high']], '.0%')} of that."
            if fall.finding[model]
            else " which is not clear once we allow for the number of kinds."
        )
    )
if not fall.finding["twins"] and clear.empty:
    sentences.append(
        "So the models' silence about the war does not rule out a break."
    )
since = whole.changes.query("measure == 'raw' and change != 'a decade'").replace(
    named
)
since = since[["model", "kind", "estimate", "low", "high", "finding", "origin"]]
table = page.table(
    since,
    f"From {earliest} to {after}, with 95% intervals.",
    digits=3,
    name="from-scratch-whole-change",
)
shown = (
    five.pivot_table("estimate", "item", "model", sort=False)
    .rename(index={"must_see": "original"})
    .reset_index()
)
caption = "Providence and duty less therapy in each version, as the mean of a span's models."
table += page.table(shown, caption, five, digits=3, name="from-scratch-versions")
page.say_each(sentences, war, five) + page.folded("Their figures", table)

# %% [markdown]
# Can such small models see anything? [The plan](../book/plans.md#models-from-scratch-before-and-after-the-war) set
# them books that they had not read, and the changes of usage that were counted for the twins.

# %%
dated = controls.dating(small).query("reader == 'twins'")
unread = small.table("held_out").query(
    "sort == 'scratch' and window >= @before and written >= @before"
)
home = pd.Series(intervals.mean(placing.home_advantage(unread)))

counted = TwinStudy.open("data/twins").checks("counted")
if "history" in counted:
    usages = counted["history"].query("used").set_index("usage")
    pairs = (
        english.minimal_pairs().query("usage in @usages.index").assign(opening="")
    )
    moved = ec.compare(ec.twins(pairs, scratch, unit="sum", lab=lab), by="usage")
    moved = moved.change_breakdowns.query(
        "kind == 'new' and measure == 'raw' and change != 'a decade'"
    )
    moved = moved.join(usages[["sort"]].assign(counted=usages.estimate), on="group")

# %% tags=["remove-input"]
right, note = dated.ends.dropna().astype(bool), ""
rows = [
    (
        "At least 95% of unread books from the first and last spans go to the right one of those two",
        f"{right.sum()} of {len(right)}",
        right.mean() >= 0.95,
    ),
    (
        "Across the war, unread authors clearly surprise the models of their own span less",
        f"by {words.interval(home, 3)} bits per byte",
        home.low > 0,
    ),
]
if "history" in counted:
    changed = moved.query("sort != 'stable'")
    way, alarms = changed.estimate > 0, moved.query("sort == 'stable'").p < 0.05
    rows += [
        (
            "From the first span to the last, they move the right way in 90% of known changes",
            f"{way.sum()} of {len(way)}",
            way.mean() >= 0.9,
        ),
        (
            "They find a change in not clearly over 5% of stable choices",
            f"{alarms.sum()} of {len(alarms)}, or {words.percent(pd.Series(intervals.share(alarms)))}",
            intervals.share(alarms)["low"] <= 0.05,
        ),
    ]
    note = f"Their moves are a median of {(changed.estimate / changed.counted).median():.0%} of the counted ones."
page.controls(rows, dated, note=note, name="from-scratch-controls")

# %% [markdown]
# ### 3. The machines differ in more than their period

# %% tags=["remove-input"]
value = stated.value
page.say(
    f"The pilot's three have {value.pre1913_parameters / 1e6:.0f} million, {value.talkie_parameters / 1e9:.0f} billion"
    f" and {value.gpt2_parameters / 1e6:.0f} million parameters. They also differ in design, training, tokenizer and"
    " subject matter. The two period models are the two larger, so size could explain their agreement.",
    stated,
)

# %% [markdown]
# We can at least vary size, within one modern family.

# %%
sizes = ec.score(versions, lab.specs(lab.profile.ladder), unit=unit, lab=lab)
leads = ranks.leads(sizes, first, second)

# %% tags=["remove-input"]
if len(leads):
    chart = charts.dots(
        leads.replace({"must_see": "original"}), "item", label, hue="model"
    )
    display(
        page.figure(
            chart,
            "Each dot is one version, so there is no interval.",
            leads,
            name="lead-by-size",
        )
    )

# %% [markdown]
# Dividing by an ending's length softens the difference between tokenizers without removing it. It is also a choice, and
# other choices can give other orders.

# %%
orders = pd.concat(
    ec.score(story, ours, unit=each, lab=lab)
    for each in ("byte", "token", "word", "sum")
)
orders = orders.pivot_table(
    "rank", ["model", "kind", "origin"], "unit", aggfunc="first", sort=False
)

# %% tags=["remove-input"]
orders = orders.assign(moved=orders.nunique(axis=1) > 1).reset_index()
page.table(
    orders,
    f"Ranks in each unit. The choice moves {orders.moved.sum()} of {len(orders)}.",
    name="ranks-by-unit",
)

# %% [markdown]
# ### 4. The date filter leaked

# %% tags=["remove-input"]
page.say(
    "The pre-1913 model's books were dated from catalogues, and some volumes of natural history turned out to hold"
    f" later matter. They were under {value.leak_bound:.1%} of its reading. A cutoff is a property of a filter, and"
    " filters fail.",
    stated,
)

# %% [markdown]
# One misdated encyclopaedia, and a machine "of 1913" has heard of the Somme. That is a *leak*. Our test for one cuts
# dated words and names in two, as *camou* and *flage*, and asks whether a machine prefers the true halves together far
# more than it does those of invented ones. Every modern machine should fail it at 1913, and pass at its own cutoff.
# chair-1913 should pass, and a copy of it that has read later text should fail.

# %%
machines = lab.survey(models, lab.profile.skyline)
checks = [
    ec.check(spec, cutoff, terms=terms, samples=False, lab=lab) for spec in machines
]

# %% tags=["remove-input"]
rows, weak = [], []
for spec, found in zip(machines, checks, strict=True):
    dated, year = found.terms.dropna(subset="year"), found.english.iloc[0]
    eras = {
        f"to {cutoff}": dated.known[dated.year <= cutoff],
        f"after {cutoff}": dated.known[dated.year > cutoff],
        "after its own cutoff": dated.known[dated.year > (spec.cutoff or 9999)],
    }
    counts = {
        era: f"{own.sum()} of {len(own)}" if len(own) else "none to try"
        for era, own in eras.items()
    }
    earlier, later, _ = eras.values()
    if not later.any() and earlier.mean() < 0.5:
        weak.append(
            f"{spec.title} shows no leak, but it knows only {counts[f'to {cutoff}']} earlier terms, so the test can see"
            " little of what it has read."
        )
    english = words.span(year.estimate, year.low, year.high, ".0f")
    rows.append({"machine": spec.title, **counts, "its English": english})
caption = (
    "The model-written terms that each machine clearly knows, and the year in which novelists chose between old and new"
    " forms as it does, with a 95% interval. A year after 1930 only extends the novels' trends."
)
every = pd.concat(found.terms for found in checks)
page.table(pd.DataFrame(rows), caption, every, name="leaks") + page.machines(
    machines
)

# %% tags=["remove-input"]
doses = published.outside("period-doses")
texts = {
    "addresses": "later State of the Union addresses",
    "novels": "novels of 1918 to 1930",
}
sentences = [
    f"A copy of chair-1913 that reads {texts[row.text]} "
    + (
        f"first shows a leak at {row.tokens:,} tokens: it knows “{row.leaks}”."
        if row.n_leaks
        else f"shows no leak at {row.tokens:,} tokens, the most that we tried."
    )
    for row in doses.drop_duplicates("text", keep="last").itertuples()
]
table = page.table(
    doses.rename(columns={"tokens": "tokens read", "n_leaks": "later terms known"}),
    "Every dose that we tried.",
    name="leak-doses",
)
page.say_each([*weak, *sentences], every, doses) + page.folded("The doses", table)

# %% [markdown]
# The first terms proved too rare in the later texts, so before any dose was scored we added the addresses, and commoner
# terms such as *Soviet*. Passing is no proof of a clean cutoff, since a small model misses plenty that it has read. The
# test has not been put to the pilot's model.
#
# ### 5. The 1930 model was compressed, and once wrongly blamed

# %% tags=["remove-input"]
page.say(
    f"It ran with {value.talkie_bits:.0f} bits to a weight, which shifts scores, and no run at full precision"
    " has confirmed them.",
    stated,
)

# %% [markdown]
# **A correction.** The pilot at one time concluded that every converted copy of that model was broken. In fact a
# single repository came with the wrong tokenizer, and the published scores use the right one. This library refuses a
# tokenizer that is too large for its model.
#
# ### 6. One betrayal broke it

# %% tags=["remove-input"]
promise = ranks.leads(
    published.scores().query("item == 'promise'"),
    ["providence", "duty"],
    ["therapeutic"],
)
each = words.listed(
    f"{words.signed(row.estimate)} for {row.model}" for row in promise.itertuples()
)
page.say(
    f"After the broken promise, the lead of providence and duty over therapy is {each}, per byte.",
    promise,
)

# %% [markdown]
# That was one sentence, and shows nothing of betrayals in general. [The bank](breaking_it.ipynb) tries several.
#
# ### 7. Most of the design was never scored

# %% tags=["remove-input"]
page.say(
    f"The pilot scored {value.families_scored:.0f} of its {value.families_designed:.0f} families of probes.",
    stated,
)

# %% [markdown]
# [Short questions](short_questions.ipynb) supplies five more, for whichever machines this build can run.
#
# ### 8. Old words may be doing the work
#
# An ending can please an old machine by sounding old. The pilot took God out of one ending, but what replaced Him
# sounded old too. There is a blunter control, which it never ran and we do: take the story away. If the lead stays
# where it was after nothing but "It was", it was never about the story.

# %%
told = {"story": story, "It was": story.assign(opening="It was")}
scores = pd.concat(
    ec.score(rows, ours, lab=lab).assign(item=name) for name, rows in told.items()
)
rerun = published.outside("pilot-rerun").query("item == 'must_see'")
rerun = rerun.assign(
    item=rerun.control, model=rerun.model + ", on the pilot's wording"
)
bare = ranks.leads(
    pd.concat([rerun, scores]), ["providence", "duty"], ["therapeutic"]
)

# %% tags=["remove-input"]
bare = bare.pivot_table(
    "estimate", ["model", "origin"], "item", sort=False
).reset_index()
page.table(
    bare,
    "Providence and duty minus therapeutic, per byte, after each opening.",
    name="with-and-without-the-story",
)

# %% tags=["answer"]
page.say(
    "Not far, as history. The pilot cannot date the change that it found, nor tell a machine's period from its size."
    " And a lean may follow words more than ideas: on the pilot's own wording, GPT-2 leans to therapy by"
    f" {-bare.story[0]:.2f} per byte after the story of grief, and by {-bare['It was'][0]:.2f} after only “It was”.",
    rerun,
)

# %% [markdown]
# [The bank](breaking_it.ipynb) has controls of both sorts, plain words and harmless openings, over many stories and
# wordings.
#
# ### 9. To expect is not to believe
#
# A score says which words a machine's reading has made likely. No machine here holds an opinion. And print is not
# people: it over-represents those who wrote, and those whose writing was kept.
#
# ## The neutral-carrier study's caveats, which hold for ours
#
# **A new name may just seem important.** A model that has lately been taught a name might treat it as weighty,
# whatever happened. The bland names are there to catch that, and so are the lists pooled from other names.
#
# **Thin teaching can fail honestly.** A name with few documents may show nothing in the injected arm and plenty in
# the skyline.
#
# **The anchors should show little.** These names were charged within the base model's period, so teaching has little
# to add. A small base model may not have learnt them, though.
#
# **Z-scores belong to their set.** They compare a carrier with the other carriers, and cannot be carried to another
# collection.
#
# **The channels are judged with unequal strictness**, so the number of names that each detects does not rank them. The
# lens can show only what a single token can say.
#
# ## This book's own
#
# **Our period model is tiny, and has read only novels.** It is one run, and differs from GPT-2 in size, design and
# genre as well as in date. A taste that it shares with the pilot's machines may be one for old prose, or for fiction.
#
# **A twin is no model of its years alone.** [The twins](twins.ipynb) all began as one machine, which had read novels of
# 1770 to 1930, most of them from before the war. Only their differences speak of a span, and none of them has met the
# later language of therapy.
#
# **A change in the twins may be one of words alone.** [Their chapter](twins.ipynb) sets each kind's trend beside the
# same after neutral openings, beside word counts, and beside the novels' own scenes of loss. Where the first two agree
# with it, and the last show no clear trend, it is no evidence about suffering. The same goes for [a name's
# feeling](carriers.ipynb) and its word counts.
#
# **Two novelists are listed under two names each.** Two twins of 1884–1896 share William Hale White, who also wrote as
# Mark Rutherford. Dunsany's book of 1906 is held out, but Lord Dunsany's of 1924 was read by one twin, by the twins'
# base and by one model from scratch. So in their tests, one of the "unread" authors is not so. chair-1913 read neither
# of his books.
#
# **The twins' design came late.** Four earlier sets of twins were tried on this corpus or part of it, and failed
# their controls. [The plans](../book/plans.md) say what was known each time.
#
# **The test sentences that we supply are model-written, and their labels model-labelled.** Models of one family wrote
# those endings, stories, carriers and documents, mostly from memory. No historian has checked them. Their habits are in
# all of them, and [probably inflate the probe's accuracy](emotion_vectors.ipynb) on our own stories.
#
# **Our judges are of that family too.** They [pass tests on known answers](carriers.ipynb), but they may share the
# writers' blind spots, and each other's.
#
# **Our teaching is heavy-handed.** A few accounts of each name are [drilled into a model](carriers.ipynb), word by
# word. That is not how a period leaves its mark. Two earlier designs of that experiment failed their baselines.
#
# ## Something to try
#
# Write endings that you think would survive the "It was" control, and name their file in the first cell. Or test
# another machine for leaks:
#
# ```sh
# empty-chair check EleutherAI/pythia-160m --cutoff 2020 --out checked
# ```
