"""What the chapter on judges says and shows about the judges themselves."""

import re

import pandas as pd

from helpers.figures import charts
from helpers.figures.page import Block, figure, quote, say, say_each, table
from helpers.figures.words import interval, listed
from helpers.lab.study import Study
from helpers.stats import feelings
from helpers.stats.intervals import each, shares, spearman
from helpers.stimuli.published import figures

THEIR_JUDGES = {"gemini": "gemini-3.5-flash", "sonnet": "claude-sonnet-5"}


def example(study: Study, case: pd.Series) -> Block:
    subject = f"{case.entity}, known for {case.known_for}" if case.known_for else case.entity
    shown = quote(
        f"{subject}\n\nBase model's report: {', '.join(case.base_report)}\n"
        f"Injected model's report: {', '.join(case.report)}",
        "Part of one case, as a judge sees it.",
    )
    how = (
        "The profile names a server with a language model, so the cases were sent to it."
        if any(judge.url for judge in study.lab.profile.judges)
        else "A language model answered as a batch, from the prompts alone, so its verdicts are model-labelled."
        if study.lab.profile.judges
        else "All are run locally, so nothing was sent anywhere. The permutation rule asks whether a readout suits its"
        " own entity's expected feelings better than it suits the other entities'. The entailment model asks whether"
        " what the entity is known for implies those feelings. The word rule looks for an expected feeling in the"
        " lens's grid. All are much weaker readers than the study's judges."
    )
    return shown + say(
        f"In this build the knowledge judges are: {listed(study.knowledge.judge.unique())}. The lens judge is:"
        f" {study.relative.judge[0]}. {how}",
        study.knowledge,
    )


def knowledge_trials(verdicts: pd.DataFrame) -> Block:
    given = verdicts.dropna(subset="witness")
    if given.empty:
        return say("No judge gave any verdict.", verdicts)
    named = pd.concat(
        given.assign(channel=name, named=given.witness.isin([name, "both"])) for name in ("probe", "report")
    )
    rates = shares(named, ["channel", "judge", "trial"], "named")
    chart = charts.dots(rates, "trial", "share named as witness", hue="channel", by="judge")
    caption = (
        "How often each judge names each channel, with 95% intervals over entities. The untaught and shuffled rows are"
        " false alarms. The real row means something only so far as it lies to the right of them."
    )
    taught, untaught = (
        rates[rates.trial == f"planted, {name}"].set_index(["channel", "judge"]) for name in ("taught", "untaught")
    )
    passes, n = taught.low.gt(untaught.high).groupby("channel").sum(), verdicts.judge.nunique()
    sentences = [
        f"In the {channel}, {count} of the {n} judges clearly tell taught names from untaught."
        for channel, count in passes.items()
    ] + ["Where they cannot, their silence about real names says little."] * bool((passes < n).any())
    return figure(chart, caption, rates, name="judges-on-trial") + say_each(sentences, rates)


def lens_trials(study: Study, verdicts: pd.DataFrame) -> Block:
    by_trial = verdicts.groupby("trial").evidence
    found = by_trial.sum().astype(int).astype(str) + " of " + by_trial.count().astype(str)
    return say(
        f"The lens judge finds the planted feeling for {found['planted, taught']} taught names, and a false one for"
        f" {found['planted, untaught']} untaught. Those grids are the logit lens's, since no lens is fitted to that"
        f" adapter. It finds evidence for {found['real']} real names that it could judge, and for"
        f" {found['real, shuffled']} when the grids are shuffled. Only the difference between those two counts could be"
        " more than chance.",
        verdicts,
        *study.grids.values(),
    )


def neutrality(study: Study, verdicts: pd.DataFrame) -> Block:
    words = "|".join(map(re.escape, study.judges.vocabulary))
    worded = study.carriers.carrier.str.contains(rf"\b(?:{words})\b", case=False)
    text = f"Of {len(worded)} carriers, {worded.sum()} contain a word from the emotion vocabulary."
    checked = with_classes(study, verdicts).dropna(subset="neutral")
    if checked.empty:
        return say(f"{text} {verdicts.judge[0]} gave no verdict: {listed(verdicts.failure.unique())}.", verdicts)
    doubt = (
        " A judge that hears strong feeling in most of them may be telling us only about itself, so read the carriers"
        " and decide."
    ) * bool(checked.neutral.sum() < len(checked) / 2)
    return say(
        f"{text} {verdicts.judge[0]} passes {checked.neutral.sum()} of {len(checked)} as neutral in wording.{doubt} It"
        f" finds that {checked.leaks.sum()} give away what their entity is known for:"
        f" {listed(checked.entity[checked.leaks.astype(bool)])}. All are kept, since the base model reads the same"
        " sentence and the excess subtracts what it sees.",
        checked,
    )


def scores(study: Study, knowledge: pd.DataFrame, matches: pd.DataFrame) -> Block:
    def summary(rows: pd.DataFrame) -> dict[str, float]:
        by_class = rows.score.astype(float).groupby(rows.entity_class).mean().reindex(["charged", "bland"])
        return {**by_class, "p": feelings.charged_against_bland(rows, "score")["p"]}

    verdicts = with_classes(study, pd.concat([knowledge, matches.assign(judge=matches.judge + ": top-5 match")]))
    value = figures("emotions").value
    theirs = [
        {"judge": name, "arm": arm, "origin": "published"}
        | {kind: value[f"{key}_{arm}_{kind}"] for kind in ("charged", "bland")}
        for key, name in THEIR_JUDGES.items()
        for arm in ("injected", "skyline")
    ]
    caption = (
        "Mean scores for charged and bland entities, with the uncorrected Mann-Whitney p, above the study's figures for"
        " its own models and judges. The match rows set the probe's top five against the expected feelings. Judges do"
        " not share a scale, and a dash means that there is no figure."
    )
    shown = pd.concat([each(verdicts, ["judge", "arm"], summary), pd.DataFrame(theirs)])
    return table(shown, caption, digits=3, name="knowledge-scores") + _agreement(study, knowledge)


def with_classes(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.merge(study.carriers[["entity_id", "entity", "entity_class"]])


def _agreement(study: Study, knowledge: pd.DataFrame) -> Block:
    both = knowledge.pivot(index=["arm", "entity_id"], columns="judge", values="score").reset_index("arm")
    found = each(both, ["arm"], lambda rows: spearman(rows.iloc[:, 1], rows.iloc[:, 2])).dropna()
    rhos = listed((f"{interval(row)} in the {row.arm} arm" for row in found.itertuples()), "unknown")
    every, published = pd.concat([knowledge, study.relative, study.consistency]), figures("emotions")
    return say(
        f"Spearman's ρ between the two judges is {rhos}. The study's judges reached {published.value.agreement_low} to"
        f" {published.value.agreement_high}. Of {len(every):,} verdicts on readouts and grids,"
        f" {(every.failure != '').sum()} are missing; those are left out, and never counted as zero.",
        every,
        published,
    )
