"""What the chapter on the lens says and shows, from its tables."""

import numpy as np
import pandas as pd
import torch

from helpers.config.profiles import LensSettings
from helpers.figures import charts
from helpers.figures.lens import KEY, lens_grid
from helpers.figures.page import Block, figure, quote, say, table
from helpers.figures.words import by_side, claim, interval
from helpers.files.tables import read_table
from helpers.lens.reading import TOP
from helpers.models.model import Model
from helpers.stats.intervals import mean, means
from helpers.stimuli.emotions import vocabulary
from helpers.stimuli.screen import masked, patterns

RIDDLES = "data/probes/hidden_words.csv"


def riddles() -> pd.DataFrame:
    return read_table(RIDDLES, ["prompt", "word"])


def example(riddle: pd.Series) -> Block:
    about = f"To finish this, a model has to think of “{riddle.word}”, which is never written."
    return quote(f"{riddle.prompt} …", about, source=RIDDLES)


def guesses(model: Model, riddle: pd.Series, tops: dict[int, torch.Tensor]) -> Block:
    """`tops` holds each layer's likeliest tokens after the riddle."""
    last = tops[max(tops)]
    own = model.net(model.tensor(model.encode(riddle.prompt))).logits[0, -1].topk(len(last)).indices
    words = {layer: [model.tokenizer.decode([token]).strip() for token in top.tolist()] for layer, top in tops.items()}
    shown = pd.Series(words).iloc[1::2].rename_axis("layer")
    appears = any(riddle.word in top for top in shown)
    caption = (
        f"The logit lens on {model.name}, at the prompt's last word. At the top layer it"
        f" {claim(torch.equal(last, own), 'gives the model’s own prediction')}. The hidden word is"
        f" {'among' if appears else 'not among'} these guesses."
    )
    listed = shown.map(" · ".join).map(masked, matchers=patterns())
    return table(listed.reset_index(name="likeliest next tokens"), caption, name="logit-lens")


def convergence(fits: pd.DataFrame, settings: LensSettings) -> Block:
    label = "standard error of J ÷ its size"
    chart = charts.lines(fits, "layer", "relative_error", label, hue="model", at=settings.tolerance)
    caption = (
        f"How far each lens is from the average over unlimited text. Fitting stops when every layer is under"
        f" {settings.tolerance} (dashed) or the passages run out; here it took {fits.n_prompts.min()} to"
        f" {fits.n_prompts.max()}."
    ) + " The passages are all from before 1930, so a lens has learnt nothing of later events." * (not settings.texts)
    return figure(chart, caption, fits, name="lens-convergence")


def hidden_words(own: pd.DataFrame, swapped: pd.DataFrame) -> Block:
    """From the ranks of each riddle's own word, and of another riddle's."""
    own, swapped = (ranks.assign(log_rank=np.log10(ranks["rank"])) for ranks in (own, swapped))
    ranks = pd.concat([own.assign(sought="its own hidden word"), swapped.assign(sought="another riddle's word")])
    typical = means(ranks, ["sought", "lens", "layer"], "log_rank").drop(columns=["p", "error"])
    typical[["estimate", "low", "high"]] = 10 ** typical[["estimate", "low", "high"]]
    chart = charts.lines(typical, "layer", "estimate", "rank of the word", hue="lens", by="sought", ranks=True)
    best = own.pivot_table("log_rank", "prompt", "lens", aggfunc="min")
    caption = (
        f"Geometric mean rank over {len(best)} riddles, with 95% bands, in the base model. Higher on the page is nearer"
        " the top."
    )
    gain, found = pd.Series(mean(best["logit lens"] - best["Jacobian lens"])), (best <= np.log10(TOP)).sum()
    return figure(chart, caption, typical, name="hidden-words") + say(
        f"The hidden word reaches the top {TOP} somewhere in {found['Jacobian lens']} of {len(best)} riddles under the"
        f" Jacobian lens, and in {found['logit lens']} under the logit lens. By its best rank, the Jacobian lens does"
        f" {by_side(gain, 'better', 'worse', 'neither clearly better nor worse')} here: its lead in powers of ten is"
        f" {interval(gain)}.",
        ranks,
    )


def grids(sentence: str, by_arm: dict[str, pd.DataFrame]) -> Block:
    return quote(sentence) + lens_grid(by_arm, vocabulary(), f"The Jacobian lens. {KEY}")


def trace(by_arm: dict[str, pd.DataFrame]) -> Block:
    ranks = pd.concat(table.assign(arm=arm) for arm, table in by_arm.items()).query("lens == 'Jacobian lens'")
    word, peak = ranks.word.iloc[0], ranks.groupby("arm")["rank"].min()
    caption = (
        f"“{word}” through the layers, at its best position in this one sentence. It reaches rank {peak.base:,} in the"
        f" base model and {peak.injected:,} in the injected one."
    )
    chart = charts.lines(ranks, "layer", "rank", f"best rank of “{word}”", hue="arm", ranks=True)
    return figure(chart, caption, ranks, name="one-word")
