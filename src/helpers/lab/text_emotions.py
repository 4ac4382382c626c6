"""Emotions in any texts: their z-scores, and each name against other names in the same sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.emotions import readouts
from helpers.emotions.pooling import Pooling
from helpers.emotions.probe import read_probe
from helpers.figures import page
from helpers.figures.words import listed, signed
from helpers.lab import emotions
from helpers.lab.lab import Lab
from helpers.lab.measurement import Subject, measurement
from helpers.stats import names as tests
from helpers.stats.intervals import ALPHA, each
from helpers.stimuli.emotions import expected_words
from helpers.stimuli.registry import ModelSpec

N_OPENINGS, OPENING_WORDS = 64, 30
EXPECTED = "(expected)"
SHOWN = 30


@dataclass(frozen=True, repr=False)
class EmotionReading:
    """`table` has `id, channel, emotion, z`, and `notes` says what the numbers are relative to.

    `names` has `id, name, channel, emotion, shift, p, p_corrected, n_names`, where the emotion "(expected)" is the mean
    of a text's expected ones. `overall` tests those for all the names at once. Both are empty if there is no test.
    """

    table: pd.DataFrame
    names: pd.DataFrame
    overall: pd.DataFrame
    notes: list[str]

    def top(self, k: int = 5) -> pd.DataFrame:
        """Each text's highest emotions, with a column for each channel."""
        best = self.table.sort_values("z", ascending=False, kind="stable").groupby(["id", "channel"]).head(k)
        words = best.groupby(["id", "channel"]).emotion.agg(", ".join).unstack()
        return words.loc[self.table.id.unique()].rename_axis(columns=None).reset_index()

    def __repr__(self) -> str:
        return "\n\n".join([self.top(3).head(SHOWN).to_string(index=False), *self.notes])

    def _repr_html_(self) -> str:
        top = self.top()
        caption = f"The emotions of highest z for {min(len(top), SHOWN)} of {len(top):,} texts. {self.notes[0]}"
        block = page.figure(page.grid(top.head(SHOWN), "Highest emotions"), caption, top, name="emotions")
        if len(self.overall):
            expected = self.names[self.names.emotion == EXPECTED].drop(columns="emotion")
            block += page.table(expected, "Each name's shift toward its expected emotions.", digits=3, name="names")
        elif len(self.names):
            largest = self.names.loc[self.names.groupby(["id", "channel"], sort=False)["shift"].idxmax()]
            about = "The emotion that each name raises most. It is picked from many, so go by the corrected p."
            block += page.table(largest.head(2 * SHOWN), about, digits=3, name="names")
        return (block + page.say_each(self.notes[1:]) if self.notes[1:] else block).html


def read(
    lab: Lab,
    spec: ModelSpec,
    file: Path | None,
    fitting: emotions.ProbeTexts,
    texts: pd.DataFrame,
    variants: pd.DataFrame,
    against: list[str] | None,
    prompt: str,
) -> EmotionReading:
    probe = read_probe(file) if file else emotions.probe(lab, spec, fitting)
    probe.check_identity(lab.identity(spec), spec.name)

    def values(wanted: Sequence[str]) -> np.ndarray:
        places = {text: place for place, text in enumerate(dict.fromkeys(wanted))}
        found = _readouts(lab.subject(spec), list(places), probe.layer, probe.emotions, probe.pooling, prompt)
        read = [probe.best(np.stack(found.pooled).astype(float).reshape(len(found), 3, -1)), np.stack(found.report)]
        return np.stack(read, axis=1)[[places[text] for text in wanted]]

    reference, scale = _reference(against, fitting.stories)
    z = tests.channel_z(values(list(texts.text)), values(reference))
    index = pd.MultiIndex.from_product([texts.id, tests.CHANNELS, probe.emotions], names=["id", "channel", "emotion"])
    table = pd.Series(z.ravel(), index, name="z").reset_index()
    cue = f" from token {probe.pooling.carrier_start} on"
    cue += f" and after “{probe.pooling.cue.strip()}”" if probe.cued else ""
    notes = [
        f"Read by {lab.label(spec.title, spec)}, with the probe at layer {probe.layer}{cue}, and the report after"
        f" “{' '.join(prompt.split())}”. For each emotion, z is relative to {scale}"
    ]
    if variants.empty:
        if texts.name.ne("").any():
            notes.append("There is only one name, so there are no others to test it against.")
        return EmotionReading(table, pd.DataFrame(), pd.DataFrame(), notes)
    expected = dict(zip(texts.id, texts.expected_emotions.map(expected_words), strict=True))
    names, overall = _test_names(variants, values, probe.emotions, expected)
    if strange := sorted({word for words in expected.values() for word in words} - set(probe.emotions)):
        notes.append(f"These expected emotions are not among the probe's, and are left out: {listed(strange)}.")
    return EmotionReading(table, names, overall, notes + _name_notes(names, overall))


@measurement("text-readouts", method=1, uses=["emotions.readouts"])
def _readouts(
    subject: Subject, texts: list[str], layer: int, words: list[str], pooling: Pooling, prompt: str
) -> pd.DataFrame:
    return readouts.read_any(subject.model(), texts, layer, words, pooling, prompt)


def _reference(against: list[str] | None, stories: pd.DataFrame) -> tuple[list[str], str]:
    """The texts that set the scale, and words for them."""
    if against:
        return against, f"the {len(against):,} texts given to read against."
    drawn = stories.sample(min(N_OPENINGS, len(stories)), random_state=0).text
    openings = [" ".join(text.split()[:OPENING_WORDS]) for text in drawn]
    return openings, (
        f"the openings of {len(openings)} stories. A difference of style or length from those can pass for a feeling,"
        " so give texts like your own to read against if you have them."
    )


def _test_names(
    variants: pd.DataFrame,
    values: Callable[[Sequence[str]], np.ndarray],
    words: list[str],
    expected: dict[str, list[str]],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    shifts, tables, fits = tests.shifts(values(list(variants.text)), variants.id.to_numpy()), [], []
    for text, rows in variants.groupby("id", sort=False):
        families, own = [(words, shifts[rows.index])], int(np.argmax(rows.name == rows.other))
        if (wanted := np.isin(words, expected[text])).any():
            fit = shifts[rows.index][..., wanted].mean(axis=-1, keepdims=True)
            families.insert(0, ([EXPECTED], fit))
            fits += [rows.assign(channel=channel, shift=fit[:, at, 0]) for at, channel in enumerate(tests.CHANNELS)]
        for labels, shift in families:
            levels = {"id": [text], "name": [rows.name.iloc[0]], "channel": tests.CHANNELS, "emotion": labels}
            index = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
            tested = tests.against_others(shift.reshape(len(rows), -1), own)
            tables.append(pd.DataFrame(tested, index).assign(n_names=len(rows)).reset_index())
    overall = each(pd.concat(fits), ["channel"], tests.all_together) if fits else pd.DataFrame()
    return pd.concat(tables, ignore_index=True), overall


def _name_notes(names: pd.DataFrame, overall: pd.DataFrame) -> list[str]:
    n = names.n_names.min()
    limit = f", so no single name can get under {ALPHA}: that takes 21 names" if 1 / n >= ALPHA else ""
    notes = [
        "Each sentence was also read with other names in place of its own. A name's p is the share of those names that"
        f" shift an emotion at least as far up. With {n} names it is at least {1 / n:.3f}{limit}. p_corrected allows"
        " for looking at both channels and every emotion, but not every text. Another name may also make the sentence"
        " false or odd, and the test cannot tell that from feeling."
    ]
    if len(overall):
        found = listed(f"{signed(row.shift)} in the {row.channel} (p = {row.p:.4f})" for row in overall.itertuples())
        notes.append(
            f"Over the {overall.n_texts[0]} texts that have expected emotions, their own names shift those by {found},"
            " in standard deviations, against the names dealt out afresh. Each p is one-sided and uncorrected."
        )
    return notes
