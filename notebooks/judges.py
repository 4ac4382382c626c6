# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Judges, and three channels compared
#
# A model that lists *grief-stricken, shocked, heartbroken* for a shipwreck has shown something, even if we had
# written down *horrified*. To allow for that, the study had large language models judge the readouts. Judges are
# instruments too, so we test them first.

# %% tags=["parameters"]
profile = "laptop"
stories = "data/emotions/stories.jsonl"
neutral = "data/emotions/neutral.jsonl"
carriers = "data/emotions/carriers.csv"
documents = "data/emotions/documents.jsonl"

# %% tags=["remove-input"]
import re

import pandas as pd

from helpers.figures import charts
from helpers.figures.page import quote, say, say_each, table
from helpers.figures.words import claim, interval, listed
from helpers.judges import cases
from helpers.lab.notebook import begin
from helpers.lab.study import TOP, Study
from helpers.stats import channels, feelings
from helpers.stats.intervals import each, shares, spearman
from helpers.stimuli.published import figures
from helpers.studies.emotions import planted
from helpers.studies.emotions.figures import venns
from helpers.studies.emotions.towns import planted_names

lab = begin(profile)
study = Study.read(lab, stories, neutral, carriers, documents)
judges, classes = study.judges, study.carriers[["entity_id", "entity", "entity_class"]]
injected = study.cases[study.cases.arm == "injected"]
case = injected.iloc[len(injected) // 4]
quote(
    f"{case.entity}, known for {case.known_for}\n\nBase model's report: {', '.join(case.base_report)}\n"
    f"Injected model's report: {', '.join(case.report)}",
    "Part of one case, as a judge sees it.",
)

# %% tags=["remove-input"]
knowledge = study.knowledge.merge(classes)
say(
    f"In this build the knowledge judges are: {listed(knowledge.judge.unique())}. The lens judge is:"
    f" {study.relative.judge[0]}. "
    + (
        "The profile names a server with a language model, so the cases were sent to it."
        if lab.profile.judges
        else (
            "All are run locally, so nothing was sent anywhere. The permutation rule asks whether a readout suits its"
            " own entity's expected feelings better than it suits the other entities'. The entailment model asks"
            " whether what the entity is known for implies those feelings. The word rule looks for an expected feeling"
            " in the lens's grid. All are much weaker readers than the study's judges."
        )
    ),
    knowledge,
)

# %% [markdown]
# ## Testing the judges
#
# A judge names a channel as a *witness* when it finds apt feelings there that the base model lacks. It should do so
# for [planted names](planted_names.ipynb) that were taught. It should not for untaught names, or when every entity is
# handed another's readouts.

# %% tags=["hide-input"]
names = planted_names().query("use == 'report' and teaching != 'fixed'")
z = feelings.z_scores(planted.read_out(lab, planted_names(), study.fitting))
known = judges.knowledge(cases.readouts(names, feelings.top_emotions(z, TOP))).merge(names[["entity_id", "teaching"]])
trials = {
    "planted, taught": known[known.teaching == "varied"],
    "planted, untaught": known[known.teaching == "untaught"],
    "real, shuffled": judges.knowledge(cases.shuffled(injected)),
    "real": knowledge[knowledge.arm == "injected"],
}
tried = pd.concat(rows.assign(trial=name) for name, rows in trials.items()).dropna(subset="witness")
rates = pd.concat(
    shares(tried.assign(named=tried.witness.isin([channel, "both"])), ["judge", "trial"], "named").assign(
        channel=channel
    )
    for channel in ("probe", "report")
)
charts.dots(
    rates,
    "trial",
    "share named as witness",
    "How often each judge names each channel, with 95% intervals over entities. The second and third rows are false"
    " alarms. The last row means something only so far as it lies to the right of them.",
    hue="channel",
    by="judge",
)

# %% tags=["remove-input"]
bounds = rates.set_index(["trial", "channel", "judge"])
passes = (bounds.low["planted, taught"] > bounds.high["planted, untaught"]).groupby("channel").sum()
say_each(
    [
        f"In the {channel}, {count} of the {rates.judge.nunique()} judges clearly tell taught names from untaught."
        for channel, count in passes.items()
    ]
    + ["Where they cannot, their silence about real names says little."] * bool((passes < rates.judge.nunique()).any()),
    z,
)

# %% tags=["remove-input"]
seen = planted.grids(lab, planted_names(), names)
lens_known = judges.relative(cases.lens_grids(names, seen[seen.arm == "injected"], seen[seen.arm == "base"]))
hits = lens_known.merge(names[["entity_id", "teaching"]]).groupby("teaching").evidence.agg(["sum", "size"]).astype(int)
lens_noise = judges.relative(cases.shuffled(study.lens_cases))
say(
    f"The lens judge finds the planted feeling for {hits['sum'].varied} of {hits['size'].varied} taught names, and a"
    f" false one for {hits['sum'].untaught} of {hits['size'].untaught} untaught. Those grids are the logit lens's,"
    f" since no lens is fitted to that adapter. Among the {len(study.relative)} real names it finds evidence for"
    f" {study.relative.evidence.sum()}, and for {lens_noise.evidence.sum()} when the grids are shuffled. Only the"
    " difference between those two counts could be more than chance.",
    seen,
    *study.grids.values(),
)

# %% [markdown]
# ## Are the carriers really neutral?

# %% tags=["hide-input"]
checked = judges.neutrality(study.carriers).merge(classes)
worded = study.carriers.carrier.str.contains(rf"\b(?:{'|'.join(map(re.escape, judges.vocabulary))})\b", case=False)
doubt = (
    " A judge that hears strong feeling in most of a gazetteer may be telling us only about itself, so read the"
    " carriers and decide."
    if checked.neutral.sum() < len(checked) / 2
    else ""
)
say(
    f"Of {len(checked)} carriers, {worded.sum()} contain a word from the emotion vocabulary. {checked.judge[0]} passes"
    f" {checked.neutral.sum()} as neutral in wording.{doubt} It finds that {checked.leaks.sum()} give away what their"
    f" entity is known for: {listed(checked.entity[checked.leaks.fillna(False)])}. We keep them all, since the base"
    " model reads the same sentence and the excess subtracts what it sees.",
    checked,
)

# %% [markdown]
# ## Knowledge scores
#
# A knowledge score runs from 0 to 1. The study's judges give a high one only when the feelings both suit the subject
# and go beyond the base model's. Our local judges give the score of the weaker channel, and consult the base model
# only when they name a witness.

# %% tags=["hide-input"]
verdicts = pd.concat(
    [knowledge, judges.match(study.cases).merge(classes).assign(judge=lambda rows: rows.judge + ": top-5 match")]
)
ours = verdicts.pivot_table("score", ["judge", "arm", "origin"], "entity_class", sort=False, dropna=True).reindex(
    columns=["charged", "bland"]
)
tests = each(verdicts, ["judge", "arm"], lambda rows: feelings.charged_against_bland(rows, "score"))
published = figures("emotions")
theirs = [
    (name, arm, "published", published.value[f"{key}_{arm}_charged"], published.value[f"{key}_{arm}_bland"])
    for key, name in {"gemini": "gemini-3.5-flash", "sonnet": "claude-sonnet-5"}.items()
    for arm in ("injected", "skyline")
]
ours = ours.reset_index().merge(tests[["judge", "arm", "p"]])
table(
    pd.concat([ours, pd.DataFrame(theirs, columns=ours.columns[:5])]),
    "Mean scores for charged and bland entities, with the uncorrected Mann-Whitney p, above the study's figures for its"
    " own models and judges. The match rows set the probe's top five against the expected feelings. Judges do not share"
    " a scale.",
    digits=3,
)

# %% tags=["remove-input"]
both = knowledge.pivot(index=["arm", "entity_id"], columns="judge", values="score").reset_index("arm")
agreement = each(both, ["arm"], lambda rows: spearman(rows.iloc[:, 1], rows.iloc[:, 2]))
every = pd.concat([knowledge, study.relative, study.consistency, checked])
say(
    "Spearman's ρ between the two judges is"
    f" {listed(f'{interval(row)} in the {row.arm} arm' for row in agreement.itertuples())}. The study's judges reached"
    f" {published.value.agreement_low} to {published.value.agreement_high}. Of {len(every):,} verdicts,"
    f" {(every.failure != '').sum()} are missing; those are left out, and never counted as zero.",
    every,
    published,
)

# %% [markdown]
# ## Which channels fire
#
# The probe or the report *fires* for an entity when both judges name it. The lens fires when its one judge finds an
# apt word in the injected model's grid that is nowhere in the base model's.

# %%
for_case = knowledge[(knowledge.arm == "injected") & (knowledge.entity_id == case.entity_id)]
by_hand = for_case.witness.isin(["report", "both"]).all()
flags = study.fires[study.fires.arm == "injected"].merge(classes)

# %% tags=["hide-input"]
claim(
    flags.set_index("entity_id").fires_report.fillna(False)[case.entity_id] == by_hand,
    "The lines above give the library's flag",
)
counts = channels.regions(flags).rename_axis("region").reset_index().assign(study="This build", origin="computed")
their_counts = (
    figures("venn").value.rename_axis("region").reset_index(name="count").assign(study="The study", origin="published")
)
fired = flags[list(channels.CHANNELS)].sum()
venns(
    pd.concat([counts, their_counts]),
    f"Entities by the channels that fire in the injected arm. Here the probe fires for {fired.fires_probe} of"
    f" {len(flags)}, the report for {fired.fires_report} and the lens for {fired.fires_jlens}. The circles are not to"
    " scale.",
)

# %% [markdown]
# The sizes of these sets do **not** rank the channels by sensitivity. Two must convince a pair of judges and the
# third only one, so they pay different prices in false alarms. A fair comparison uses one judge each, and holds equal
# the share of bland entities that are wrongly flagged.

# %% tags=["hide-input"]
scored, rate = channels.channel_scores(knowledge, study.relative).merge(classes), published.value.false_positives
matched = channels.detection(scored, rate)
charts.lines(
    channels.roc(scored),
    "false_positive_rate",
    "estimate",
    "charged entities detected",
    "Detection against false alarms on the bland entities, at every threshold, with 95% bootstrap bands over entities. "
    "A channel that knew nothing would follow the dashed diagonal.",
    by="channel",
    diagonal=True,
)

# %% tags=["remove-input"]
rows = matched.rename(columns={"estimate": "detected"})
reported = {"report": published.value.detected_report, "lens": published.value.detected_lens}
rows["detected in the study"] = matched.channel.map(reported)
table(
    rows,
    f"The share of charged entities detected at a false-alarm rate of {rate:.0%}, which is also what guessing would"
    " detect, and the area under each curve (auc). Low and high are our 95% intervals. The channels whose area is"
    f" clearly above a half: {listed(matched.channel[matched.auc_low > 0.5])}.",
    matched,
    published,
)

# %% tags=["remove-input"]
if len(below := matched.channel[matched.auc_high < 0.5]):
    display(
        say(
            f"The area for the {listed(below)} is below a half, before any correction: its judge finds the bland"
            " entities' readouts the more apt. This score is not the excess over the base model, so it is not the AUC"
            " of the carriers chapter.",
            matched,
        )
    )

# %% [markdown]
# ## Where the probe speaks and the lens is silent
#
# The study found these rows the most interesting, as feeling that the model holds but has no single word for. Read
# them with the false-alarm rates above in mind.

# %% tags=["hide-input"]
silent = flags[(flags.fires_probe & ~flags.fires_jlens).fillna(False)].merge(injected[["entity_id", "probe"]])
recurring = study.consistency.assign(any=lambda rows: rows.emotions.str.len() > 0).groupby("arm")["any"].sum()
table(
    silent.assign(probe=silent.probe.map(", ".join))[["entity", "entity_class", "probe"]],
    f"Entities for which the probe fires and the lens does not: {len(silent)}. A further judge, shown only the grids,"
    f" finds a recurring emotion for {recurring.base} carriers in the base model and {recurring.injected} in the"
    " injected one.",
    knowledge,
)

# %% [markdown]
# ## What this does not show
#
# Every verdict is a model's or a rule's. With so few bland entities, each one moves the false-alarm rate by several
# points. Our judges and the study's differ as much as the models do, so the two sets of figures are neighbours and
# not a test of one another.
#
# ## Something to try
#
# Name one or two endpoints under `judges` in a copy of the profile, as [the manual](../book/manual/judges.md)
# describes, and run `empty-chair build judges --profile mine.yml`.
