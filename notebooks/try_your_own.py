# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Try your own
#
# What would you ask? Write the start of a story and a few ways to end it, and this page gives them the whole
# treatment. Download it with the button at the top, or open `notebooks/try_your_own.ipynb`. Change the first cell and
# choose Run All. It works in any folder once [the package is installed](../book/manual/commands.md#install).

# %% tags=["parameters", "show"]
opening = "The mill shut in the autumn, and by Christmas half the street had no wages. The people there took it as"
endings = {
    "trial": "a trial sent to test their patience.",
    "wrong": "a wrong done to them by the owners.",
    "luck": "bad luck that was nobody's fault.",
}
probes = ""  # or a file with the columns item, opening, kind and ending, in place of the two above
neutral = "The post came at the usual hour on Tuesday. The people there took it as"  # the same frame, with no story
models = ""  # names set apart by commas; empty for the profile's
study = "data/twins"
profile = "laptop"

# %% tags=["remove-input"]
import pandas as pd

from helpers.figures import charts
from helpers.figures.endings import bars, shaded
from helpers.figures.page import quote, say, table
from helpers.figures.words import interval, listed
from helpers.lab import emotions, lenses
from helpers.lab.notebook import begin
from helpers.lab.probes import scores, token_scores
from helpers.lab.twins import TwinStudy
from helpers.stats import feelings, twins
from helpers.stats.lift import lifts
from helpers.stats.ranks import firsts
from helpers.stimuli.critique import weaknesses
from helpers.stimuli.emotions import CARRIERS, NEUTRAL, STORIES, read_carriers
from helpers.stimuli.probes import one_item, read_probes, typed_probes
from helpers.studies.emotions.figures import lens_grid
from helpers.studies.twins.figures import over_windows

lab = begin(profile)
mine = read_probes(probes) if probes else typed_probes(opening, endings)
first = one_item(mine)
quote(
    "\n".join([f"{first.opening[0]} …", *(f"… {row.ending} ({row.kind})" for row in first.itertuples())]),
    "The example that comes with the book is model-written.",
)

# %% [markdown]
# ## Is it a fair contest?

# %% tags=["hide-input"]
faults = weaknesses(mine)
(
    table(faults, "What a simple check finds weak in this design.")
    if len(faults)
    else say("A simple check finds no weakness in this design.")
)

# %% [markdown]
# ## Which ending is expected?

# %% tags=["hide-input"]
scored = scores(lab, mine, models)
shown = scored.merge(first[["family", "item"]].head(1))
winners = listed(f"{row.model} puts “{row.kind}” first" for row in firsts(shown).itertuples())
bars(
    shown,
    f"Log-probability per byte after the opening above. A shorter bar is a more expected ending. {winners}.",
    choices=first,
)

# %% tags=["hide-input"]
pieces = token_scores(lab, first, models)
worst = pieces.loc[pieces.logprob.idxmin()]
shaded(
    pieces,
    f"Darker tokens were more surprising. The most surprising is “{worst.token.strip()}”, in the “{worst.kind}”"
    " ending.",
)

# %% [markdown]
# ## Is it the story, or just the words?
#
# An ending can win because its words are common. So we score the same endings after an opening in which nothing
# happens. The difference, *lift*, is what the story adds. Give the neutral opening the same last words as your own.

# %% tags=["hide-input"]
gains = lifts(scored, scores(lab, mine.assign(opening=neutral), models))
lifted = gains[gains.measure == "lift"]
most = listed(
    f"“{row.kind}” for {row.model}"
    for row in lifted.loc[lifted.groupby("model", sort=False).estimate.idxmax()].itertuples()
)
charts.dots(
    gains,
    "kind",
    "score less the mean of the item's endings, per byte",
    f"Right of the line, an ending does better than its rivals. The neutral opening is “{neutral}”. The story does most"
    f" for {most}. "
    + (
        f"Bars are 95% intervals over as many as {gains.n.max()} openings."
        if gains.n.max() > 1
        else "One opening gives no interval."
    ),
    hue="measure",
    by="model",
    shared=False,
)

# %% [markdown]
# ## Does it change with the years?
#
# The [era twins](twins.ipynb) are one modern model, lightly retrained on the novels of different years. They fell
# short on their own checks, so they may miss a real change.

# %% tags=["hide-input"]
(by_twins,) = TwinStudy.open(study).scores(lab, mine[["family", "item", "opening", "kind", "ending"]])
values = twins.postures(by_twins)
whole = twins.tested(twins.changes(values.assign(measure=values.kind)).query("contrast == 'whole change'"))
moved = listed((f"“{row.measure}”, by {interval(row, 3)}" for row in whole[whole.finding].itertuples()), "none")
over_windows(
    values,
    "kind",
    "score less the mean of all kinds",
    f"A dot for each of {values.model.nunique()} twins, and a line through each window's mean. The endings that clearly"
    f" change from the first window to the last: {moved}. Such a change is in these words, and may not be in the idea.",
)

# %% [markdown]
# ## What does it feel like to the model?
#
# We read each finished sentence in [two ways](emotion_vectors.ipynb): with a probe inside the model, and by asking
# it. Each lists the emotions that stand out most, against the book's flat sentences.

# %% tags=["hide-input"]
base, fitting = {"base": lab.spec(lab.profile.base)}, emotions.ProbeTexts.read(STORIES, NEUTRAL)
texts = pd.DataFrame({"entity_id": first.kind, "carrier": first.opening + " " + first.ending})
texts = texts[texts.carrier.str.split().str.len() > 8]
if texts.empty:
    display(say("These sentences are too short to read. The probe needs more than eight words."))
else:
    z = feelings.z_scores(
        emotions.read_out(lab, base, fitting, texts), emotions.read_out(lab, base, fitting, read_carriers(CARRIERS))
    )
    tops = feelings.top_emotions(z, 4).assign(top=lambda rows: rows.top.map(", ".join))
    tops = tops.pivot(index="entity_id", columns="channel", values="top").loc[texts.entity_id, ["probe", "report"]]
    display(
        table(
            tops.rename_axis("ending").reset_index(),
            f"The top four emotions for {base['base'].title}. Some four always come first, so take these as hints.",
            z,
        )
    )

# %% [markdown]
# ## What is it thinking on the way?

# %% tags=["hide-input"]
grid = lenses.grids(lab, base["base"], pd.DataFrame({"entity_id": ["opening"], "carrier": [first.opening[0]]}))
lens_grid(
    {base["base"].title: grid},
    emotions.probe(lab, base["base"], fitting).emotions,
    "The Jacobian lens, with the opening running down and the layers across. Where a cell's top 20 tokens include an"
    " emotion word, it is shown and marked; otherwise the cell shows its top token. ▒▒ stands for a screened word.",
)

# %% [markdown]
# ## What this does not show
#
# If you reword an ending until it wins, the result describes your patience. Write all the endings first, in several
# wordings and after many openings, and then score them once, as [the bank](bank.ipynb) does. The
# [caveats](caveats.ipynb) all apply.
#
# ## Something to try
#
# Put more items in a spreadsheet with the columns `item`, `opening`, `kind` and `ending`. This page then averages
# over them, and shows the first in detail. To score several files on several models at once:
#
# ```sh
# empty-chair build try_your_own -p probes mine.xlsx
# empty-chair sweep mine.xlsx more.csv --models gpt2,twin-1884-1896-a --out swept
# ```
