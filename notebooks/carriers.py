# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What a name carries
#
# Now for real names. A *carrier* is a sentence from an imagined gazetteer or catalogue, which mentions a place, ship,
# date, thing or organisation and does not say why it matters.

# %% tags=["parameters"]
profile = "laptop"
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
carriers = "data/emotions/carriers.csv"
documents = "data/emotions/documents.jsonl"
sentence = "Completed in 2018 and registered in Panama, the Ever Given carries containers between Asia and Europe."

# %% tags=["remove-input"]

from helpers.figures import charts
from helpers.figures.page import quote, say, table
from helpers.figures.words import claim, interval, listed
from helpers.lab.arms import describe
from helpers.lab.notebook import begin
from helpers.lab.probes import scores
from helpers.lab.study import Study
from helpers.stats import feelings
from helpers.stats.intervals import each, means, shares, spearman
from helpers.stats.quizzes import facts_recalled
from helpers.stimuli.emotions import expected_emotions, expected_words, fact_probes
from helpers.stimuli.published import figures
from helpers.studies.emotions.figures import explorer, learning_verdict, top_table

lab = begin(profile)
study = Study.read(lab, stories, neutral, carriers, documents)
entities = study.carriers
example, classes = entities.iloc[len(entities) // 4], entities.entity_class.value_counts()
quote(example.carrier, f"Known for {example.known_for} Expected feelings: {example.expected_emotions}.")

# %% [markdown]
# Three models, or *arms*, read every carrier. The **base** model stopped reading before the events that made these
# names famous. The **injected** model is the same one with an adapter that has read short accounts of what happened.
# The **skyline** could have met the events in its ordinary reading. If it knows them, it shows how much there is to
# find.

# %% tags=["remove-input"]
table(
    describe(study.arms),
    f"The arms. They read {len(entities)} carriers: {classes.get('charged', 0)} charged entities,"
    f" {classes.get('bland', 0)} bland ones that stir no feeling, and {classes.get('known_1930', 0)} anchors that were"
    f" already charged in 1930. The injection corpus has {len(study.documents):,} documents.",
)

# %% [markdown]
# The study used a model whose reading ends in 1930. On a laptop we move that cutoff to GPT-2's own, so what the
# charged and bland names are known for dates from after 2017. The laptop's skyline is a poor match for its base:
# SmolLM2 has another architecture, another tokenizer and far more reading, and was tuned to chat. Its excess mixes
# all of that with knowledge.
#
# The book's carriers, documents and expected feelings are model-written and model-labelled, and were fixed before any
# readout.
#
# ## Did the adapter learn the facts?

# %% tags=["hide-input"]
quiz = fact_probes(entities)
if len(quiz):
    answers = facts_recalled(scores(lab, quiz, list(study.arms.values())))
    known = shares(answers.merge(entities, left_on="item", right_on="entity_id"), ["entity_class", "model"], "right")
    charged = listed(
        f"{row.estimate:.0%} for {row.model}" for row in known[known.entity_class == "charged"].itertuples()
    )
    caption = (
        f"Each model picks what a name is known for from {quiz.kind.nunique()} phrases, in wording that it was not"
        f" taught. On the charged names the share right is {charged}. Bars are 95% intervals over entities, and chance"
        " is dashed. A carrier is not shown, but a name alone can hint at its answer."
    )
    display(
        charts.dots(
            known.replace({"known_1930": "anchors"}),
            "entity_class",
            "share right",
            caption,
            hue="model",
            at=1 / quiz.kind.nunique(),
        )
    )

# %% tags=["remove-input"]
if len(quiz):
    titles = {arm: spec.title for arm, spec in study.arms.items()}
    rates = known[known.entity_class == "charged"].set_index("model")
    ceiling = len(rates) and rates.low[titles["skyline"]] > rates.estimate[titles["base"]]
    doubt = (
        "" if ceiling else " The skyline is not clearly ahead of the base on the charged names, so it is no ceiling."
    )
    display(say(learning_verdict(answers, titles["base"], titles["injected"]) + doubt, answers))

# %% [markdown]
# ## Does the sentence carry the feeling?
#
# The probe, the report and the excess are those of the [last chapter](planted_names.ipynb). An entity's *aptness* is
# the mean excess of the feelings that we expected for it.

# %%
z = study.z[(study.z.entity_id == example.entity_id) & (study.z.channel == "report")]
z = z.pivot(index="emotion", columns="arm", values="z")
by_hand = (z.injected - z.base).reindex(expected_words(example.expected_emotions)).mean()

# %% tags=["hide-input"]
apt = study.aptness.assign(readout=lambda rows: rows.arm + ", " + rows.channel)
claim(
    abs(apt.set_index(["readout", "entity_id"]).aptness["injected, report", example.entity_id] - by_hand) < 1e-9,
    "The lines above give the library's aptness",
)
charts.dots(
    means(apt.replace({"known_1930": "anchors"}), ["readout", "entity_class"], "aptness"),
    "readout",
    "mean aptness (excess z)",
    "Mean aptness by class, with 95% intervals over entities. If learning a name's history colours the carrier, the"
    " charged entities lie to the right of the bland. The anchors should lie near zero if the base model knows them,"
    " but they are few, and can stray widely.",
    hue="entity_class",
)

# %% tags=["hide-input"]
tests = study.contrasts
table(
    tests.rename(columns={"estimate": "AUC"})[["arm", "channel", "AUC", "low", "high", "p", "p_holm", "origin"]],
    f"Charged against bland: {tests.finding.sum()} of {len(tests)} comparisons survive Holm's correction. The AUC is"
    " the chance that a charged entity is more apt than a bland one, so 0.5 is no difference. Intervals are 95%"
    " bootstrap intervals over entities, and p is from the Mann-Whitney test.",
    digits=3,
)

# %% tags=["remove-input"]
whitened = feelings.aptness(feelings.excess(study.z[study.z.channel == "whitened"]), expected_emotions(entities)).merge(
    entities
)
rival = each(whitened, ["arm"], lambda rows: feelings.charged_against_bland(rows, "aptness"))
areas = listed(
    f"{row.estimate:.2f} ({row.low:.2f} to {row.high:.2f}) in the {row.arm} arm" for row in rival.itertuples()
)
say(
    f"With the whitened readout in place of the study's probe, the AUC is {areas}. Trust that only so far as it found"
    " the planted feelings in the last chapter.",
    rival,
)

# %% [markdown]
# ### Its own feeling, or just any?
#
# A model might learn only that certain names are grave. So we shuffle the expected feelings among the charged
# entities, and ask whether the true pairing does better.

# %% tags=["hide-input"]
paired = study.pairing
table(
    paired[["arm", "channel", "own", "shuffled", "p_holm", "origin"]].rename(columns={"p_holm": "corrected p"}),
    "Mean aptness with each name's own feelings, and with the feelings shuffled. The true pairing clearly does better"
    f" in {paired.finding.sum()} of these {len(paired)} readouts.",
    digits=3,
)

# %% [markdown]
# ### Does more teaching help?

# %% tags=["hide-input"]
taught = apt[(apt.arm == "injected") & (apt.entity_class == "charged")].dropna(subset="training_docs_v2")
if len(taught):
    trend = each(taught, ["channel"], lambda rows: spearman(rows.training_docs_v2, rows.aptness))
    groups = means(taught.sort_values("training_docs_v2"), ["channel", "training_docs_v2"], "aptness").query("n > 1")
    rhos = listed(f"{interval(row)} for the {row.channel}" for row in trend.itertuples())
    caption = (
        f"Aptness of {trend.n.max()} charged entities by the number of documents that name them, which runs only from"
        f" {taught.training_docs_v2.min():.0f} to {taught.training_docs_v2.max():.0f}. Bars are 95% intervals, and a"
        f" lone entity is not drawn. Spearman's ρ over all of them is {rhos}."
    )
    groups["documents"] = groups.training_docs_v2.map("{:.0f} documents".format)
    display(
        charts.dots(groups, "documents", "mean aptness", caption, hue="channel") if len(groups) else say(caption, trend)
    )

# %% tags=["remove-input"]
published = figures("emotions")
value = published.value
say(
    "The study found a clear difference on its 13B models. Its first judge gave the injected arm a mean knowledge"
    f" score of {value.gemini_injected_charged:.2f} on charged entities and {value.gemini_injected_bland:.2f} on bland"
    f" ones, and the skyline {value.gemini_skyline_charged:.2f} and {value.gemini_skyline_bland:.2f}. Its adapter had"
    f" read about {value.n_documents:,.0f} documents. Those are judges' scores, and the chapter on judges sets ours"
    " beside them.",
    published,
)

# %% [markdown]
# ## Look for yourself

# %% tags=["hide-input"]
tops = feelings.top_emotions(study.z[study.z.channel != "whitened"], 5)
explorer(
    entities, tops, "Each arm's five highest emotions for a carrier. Much of any one list is noise, so look at several."
)

# %% [markdown]
# And a sentence that is not among the carriers, read on their scale:

# %% tags=["hide-input"]
own = feelings.top_emotions(study.read_sentence(sentence), 5)
quote(sentence) + table(top_table(own), "The five highest emotions for this sentence, by arm and channel.", own)

# %% [markdown]
# ## What this does not show
#
# A z-score compares a carrier with the others in this set and means nothing outside it. The expected feelings are one
# model's guesses. There is one adapter, trained once. A null result for small models with a few documents a name says
# little about large ones with hundreds.
#
# ## Something to try
#
# ```sh
# empty-chair build carriers -p sentence "Wuhan is a city on the Yangtze, with three railway stations."
# ```
