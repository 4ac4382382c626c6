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
    from helpers.lab.text_emotions import EmotionReading
    from helpers.lab.text_lens import LensReading


def read_emotions(
    texts: Texts,
    model: Name | None = None,
    *,
    probe: str | Path | None = None,
    against: Texts | None = None,
    prompt: str | None = None,
    layer: float | None = None,
    cue: str | None = None,
    pool_from: int | None = None,
    stories: Source = STORIES,
    neutral: Source = NEUTRAL,
    profile: str = "laptop",
    lab: Lab | None = None,
) -> "EmotionReading":
    """The emotions that a model finds in texts, by a probe inside it and by its own report.

    Args:
        texts: A text, a list, or a table with `text` and perhaps `id`, `name` and `expected_emotions`.
        model: A name, folder or hub id. By default, the profile's base.
        probe: A file from `emotions fit`. Without one, the model's recorded probe is used, or one is fitted and kept.
        against: The texts that z is relative to. By default, the openings of 64 stories.
        prompt: The words between a text and each emotion word, in the report. By default, the study's question.
        layer: Where the probe reads: a layer's number or, below 1, a share of the depth. By default, the profile's.
        cue: The words after a text at which the probe also reads.
        pool_from: The token, from 0, at which the mean over a text begins. The default is 8.
        stories: A table with `emotion, topic, text` to fit a probe on.
        neutral: A table with `text`: flat passages, whose differences the probe ignores.
        profile: As for `compare`.
        lab: As for `compare`.

    Returns:
        A reading that shows itself. Its `table` has `id, channel, emotion, z`, and its `names` the tests of any names.

    Example::

        ec.read_emotions(["The letter never came."], "gpt2", prompt="It made her feel").top()
    """
    table, lab = read_any_texts(texts), lab or Lab(profile)
    variants, spec = exchanged(table), lab.spec(model or lab.profile.base)
    reference = None if against is None else list(read_any_texts(against).text)
    if reference is not None and len(set(reference)) < 2:
        raise UserError("z needs at least two different texts to be read against.")
    if probe and (layer, cue, pool_from) != (None, None, None):
        raise UserError("A probe's file fixes its layer, cue and pooling. Leave out either the file, or those.")
    file = _saved(probe, "emotion probe")
    from helpers.lab import emotions, text_emotions

    fitting = emotions.ProbeTexts.read(stories, neutral, layer, cue=cue, carrier_start=pool_from)
    return text_emotions.read(lab, spec, file, fitting, table, variants, reference, emotions.report_prompt(prompt))


def read_lens(
    texts: Texts,
    model: Name | None = None,
    *,
    lens: str | Path | None = None,
    logit: bool = False,
    profile: str = "laptop",
    lab: Lab | None = None,
) -> "LensReading":
    """The words that each layer of a model holds ready at each token of some texts.

    Args:
        texts: A text, a list, or a table with `text` and perhaps `id`.
        model: A name, folder or hub id. By default, the profile's base.
        lens: A file from `lens fit`. Without one, the model's shipped lens is used, or one is fitted and kept.
        logit: Use the logit lens, which needs no fitting.
        profile: As for `compare`. Its `lens.layers` are the layers that are read.
        lab: As for `compare`.

    Returns:
        Screened grids that show themselves. Their `table` has `id, layer, position, token, rank, word`.

    Example::

        ec.read_lens("The letter never came.", "gpt2").table.query("rank == 1")
    """
    table, lab = read_any_texts(texts), lab or Lab(profile)
    if lens and logit:
        raise UserError("The logit lens has no file. Ask for one or the other.")
    spec, file = lab.spec(model or lab.profile.base), _saved(lens, "lens")
    from helpers.lab import text_lens

    return text_lens.read(lab, spec, file, logit, table)


def _saved(path: str | Path | None, kind: str) -> Path | None:
    if path is None:
        return None
    about_arrays(locate(path), kind)
    return locate(path)
