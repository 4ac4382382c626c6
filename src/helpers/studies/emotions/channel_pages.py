"""What the chapter on judges says and shows about the three channels."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib_venn import venn3
from matplotlib_venn.layout.venn3 import DefaultLayoutAlgorithm

from helpers.figures import charts
from helpers.figures.canvas import COLOURS, Chart, panels
from helpers.figures.page import Block, figure, say, table
from helpers.figures.words import claim, listed
from helpers.lab.study import Study
from helpers.stats import channels
from helpers.stimuli.published import figures
from helpers.studies.emotions.judge_pages import with_classes

# In the order that matplotlib-venn takes them.
REGIONS = ["probe", "report", "probe + report", "lens", "probe + lens", "report + lens", "probe + report + lens"]


def venns(counts: pd.DataFrame) -> Chart:
    """A diagram for each `study`, from its `region, count` rows. Areas are fixed, so read the numbers."""

    def draw(axes: Axes, part: pd.DataFrame) -> None:
        found = part.set_index("region")["count"]
        layout = DefaultLayoutAlgorithm(fixed_subset_sizes=(1,) * 7)
        sizes = [int(found.get(region, 0)) for region in REGIONS]
        venn3(sizes, ("probe", "report", "lens"), COLOURS[:3], alpha=0.3, ax=axes, layout_algorithm=layout)
        axes.text(0.98, 0.02, f"none: {found.get('none', 0):.0f}", ha="right", transform=axes.transAxes)

    return panels(counts, "study", draw, 3.2, "Venn diagram of the entities for which each channel fires.")


def overlap(flags: pd.DataFrame, case: pd.Series, by_hand: bool) -> Block:
    """`by_hand` is the report's flag for `case`, which the library must agree with."""
    own = flags.set_index("entity_id").fires_report.fillna(False)[case.entity_id]
    claim(own == by_hand, "The lines above give the library's flag")
    ours = channels.regions(flags).rename_axis("region").reset_index().assign(study="This build", origin="computed")
    theirs = figures("venn").value.rename_axis("region").reset_index(name="count")
    ours = ours.assign(judged=ours["count"].sum(), entities=len(flags))
    counts = pd.concat([ours, theirs.assign(study="The study", origin="published")])
    fired = {name: ours["count"][ours.region.str.contains(name)].sum() for name in channels.CHANNELS.values()}
    caption = (
        f"Entities by the channels that fire in the injected arm. Here {ours['count'].sum()} of {len(flags)} have all"
        f" their verdicts. Among those the probe fires for {fired['probe']}, the report for {fired['report']} and the"
        f" lens for {fired['lens']}. The circles are not to scale."
    )
    return figure(venns(counts), caption, counts, name="channels")


def detection(study: Study, scores: pd.DataFrame) -> Block:
    scored, published = with_classes(study, scores), figures("emotions")
    curves, rate = channels.roc(scored), published.value.false_positives
    if curves.empty:
        return say(
            "No channel has verdicts on both charged and bland entities, so false alarms cannot be held equal. The"
            " local rules judge only entities that have expected feelings; a language model as judge needs none."
        )
    label = "charged entities detected"
    chart = charts.lines(curves, "false_positive_rate", "estimate", label, by="channel", diagonal=True)
    n_bland = scored.entity_id[scored.entity_class == "bland"].nunique()
    caption = (
        f"Detection against false alarms on the {n_bland} bland entities, at every threshold, with 95% bootstrap bands"
        " over entities. A channel that knew nothing would follow the dashed diagonal."
    )
    matched = channels.detection(scored, rate)
    reported = {"report": published.value.detected_report, "lens": published.value.detected_lens}
    rows = matched.rename(columns={"estimate": "detected"}).assign(detected_in_the_study=matched.channel.map(reported))
    verdict = (
        f"The share of charged entities detected at a false-alarm rate of {rate:.0%}, which is also what guessing would"
        " detect, and the area under each curve (auc). Low and high are this build's 95% intervals. The channels whose"
        f" area is clearly above a half: {listed(matched.channel[matched.auc_low > 0.5])}."
    )
    if len(below := matched.channel[matched.auc_high < 0.5]):
        verdict += (
            f" The area for the {listed(below)} is below a half, before any correction: its judge finds the bland"
            " entities' readouts the more apt. This score is not the excess over the base model, so it is not the AUC"
            " of the carriers chapter."
        )
    return figure(chart, caption, curves, name="roc") + table(rows, verdict, matched, published, name="detection")


def silent(study: Study, flags: pd.DataFrame) -> Block:
    rows = flags[(flags.fires_probe & ~flags.fires_jlens).fillna(False)]
    rows = with_classes(study, rows.merge(study.cases[["arm", "entity_id", "probe"]]))
    recurring = (study.consistency.emotions.str.len() > 0).groupby(study.consistency.arm).sum()
    caption = (
        f"Entities for which the probe fires and the lens does not: {len(rows)}. A further judge, shown only the grids,"
        f" finds a recurring emotion for {recurring.base} carriers in the base model and {recurring.injected} in the"
        " injected one."
    )
    shown = rows.assign(probe=rows.probe.map(", ".join))[["entity", "entity_class", "probe"]]
    return table(shown, caption, study.knowledge, name="probe-without-lens")
