"""The emotion probe and the lens on anybody's texts. Inputs are read before torch is imported."""

from pathlib import Path
from typing import TYPE_CHECKING

from helpers.errors import UserError
from helpers.files.tables import Source
from helpers.lab.lab import Lab, Name
from helpers.project import locate
from helpers.results.arrays import about_arrays
from helpers.stimuli.emotions import NEUTRAL, STORIES
from helpers.stimuli.texts import Texts, exchanged, read_any_texts

if TYPE_CHECKING:
    from helpers.lab.reading_emotions import EmotionReading
    from helpers.lab.reading_lens import LensReading


def read_emotions(
    texts: Texts,
    model: Name | None = None,
    *,
    probe: str | Path | None = None,
    against: Texts | None = None,
    prompt: str | None = None,
    layer: int | None = None,
    cue: str | None = None,
    stories: Source = STORIES,
    neutral: Source = NEUTRAL,
    profile: str = "laptop",
    lab: Lab | None = None,
) -> "EmotionReading":
    """Each text's z for every emotion, by the probe and by the model's own report, and tests of any names.

    `texts` is a text, a list of them, or a table with `text` and perhaps `id`, `name` and `expected_emotions`. z is
    relative to the texts `against`, or else to the openings of 64 stories. With no `probe` file, the model's recorded
    probe is used, or one is fitted and kept. `prompt` stands between a text and each emotion word in the report. The
    probe reads at `layer`, and after the words `cue`.
    """
    table, lab = read_any_texts(texts), lab or Lab(profile)
    variants, spec = exchanged(table), lab.spec(model or lab.profile.base)
    reference = None if against is None else list(read_any_texts(against).text)
    if reference is not None and len(set(reference)) < 2:
        raise UserError("z needs at least two different texts to be read against.")
    if probe and (layer is not None or cue):
        raise UserError("A probe's file fixes its layer and its cue. Leave out either the file, or those.")
    file = _saved(probe, "emotion probe")
    from helpers.lab import emotions, reading_emotions

    fitting = emotions.ProbeTexts.read(stories, neutral, layer, cue=cue)
    return reading_emotions.read(lab, spec, file, fitting, table, variants, reference, emotions.report_prompt(prompt))


def read_lens(
    texts: Texts,
    model: Name | None = None,
    *,
    lens: str | Path | None = None,
    logit: bool = False,
    profile: str = "laptop",
    lab: Lab | None = None,
) -> "LensReading":
    """Each text's screened grid of the likeliest tokens, by layer and position.

    With no `lens` file, the model's shipped lens is used, or one is fitted and kept. The `logit` lens needs no fitting.
    """
    table, lab = read_any_texts(texts), lab or Lab(profile)
    if lens and logit:
        raise UserError("The logit lens has no file. Ask for one or the other.")
    spec, file = lab.spec(model or lab.profile.base), _saved(lens, "lens")
    from helpers.lab import reading_lens

    return reading_lens.read(lab, spec, file, logit, table)


def _saved(path: str | Path | None, kind: str) -> Path | None:
    if path is None:
        return None
    about_arrays(locate(path), kind)
    return locate(path)
