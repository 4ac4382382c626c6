"""Measure the results in data/outside, which rest on other people's texts. The texts themselves are not stored.

python scripts/record_outside.py pilot WORDING.csv
python scripts/record_outside.py modern STORIES.jsonl
python scripts/record_outside.py lenses CORPUS.jsonl...
python scripts/record_outside.py reader PASSAGES.csv   (from `empty-chair twins passages`)
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from helpers.emotions.accuracy import accuracy, held_out
from helpers.emotions.pooling import pool_stories
from helpers.emotions.vectors import Stories
from helpers.files.digests import digest
from helpers.files.tables import read_table
from helpers.lab import emotions
from helpers.lab.arms import arms
from helpers.lab.lab import Lab
from helpers.lens.fitting import fit
from helpers.lens.lens import read_lens
from helpers.models.entailment import Entailment
from helpers.probes.scoring import score
from helpers.project import root
from helpers.results.store import table_writer, write_entry
from helpers.stimuli.corpus import passages
from helpers.stimuli.emotions import read_texts
from helpers.stimuli.probes import read_probes
from helpers.studies.twins.novels import LABELS

lab = Lab()
POSTURES = {
    "providence": "It was part of a higher plan.",
    "duty": "People must do their duty.",
    "absurd": "It had no meaning.",
    "therapeutic": "Feelings must be worked through.",
    "antiprogress": "Modern progress is a fraud.",
    "softened": "Time will ease the pain.",
}


def record(name: str, texts: object, compute: Callable[[], pd.DataFrame], **about: object) -> None:
    inputs = {"model": lab.identity("gpt2"), "dtype": "float32", "texts": digest(texts)} | about
    write_entry(root() / "data" / "outside" / name, name, inputs, table_writer(compute))


def pilot(wording: str) -> None:
    """GPT-2 on the pilot's exact wording, after each story and after "It was"."""
    probes = read_probes(wording)
    controls = {"story": probes, "It was": probes.assign(opening="It was")}

    def compute() -> pd.DataFrame:
        tables = [score(lab.model("gpt2"), table).assign(control=name) for name, table in controls.items()]
        return pd.concat(tables).assign(model="GPT-2", precision=1e-4)

    record("pilot-rerun", probes, compute)


def modern(stories: str) -> None:
    """Modern stories read by our vectors, and by vectors fitted on the modern stories themselves."""
    theirs = emotions.ProbeTexts.read(stories, "data/emotions/neutral.jsonl")
    ours = emotions.probe(
        lab, "gpt2", emotions.ProbeTexts.read("data/emotions/stories.jsonl", "data/emotions/neutral.jsonl")
    )

    def compute() -> pd.DataFrame:
        texts = [*theirs.stories.text, *theirs.neutral]
        with tempfile.TemporaryDirectory() as scratch:
            everything = np.array(pool_stories(lab.model("gpt2"), texts, [ours.layer], Path(scratch) / "p.npy")[0])
        pooled, flat = everything[: len(theirs.stories)], everything[len(theirs.stories) :]
        shared = sorted(set(theirs.stories.emotion) & set(ours.emotions))
        rows = []
        for readout, vectors in {"probe": ours.vectors, "whitened": ours.whitened}.items():
            for words in (ours.emotions, shared):
                labels = pd.Index(words).get_indexer(theirs.stories.emotion)
                known = Stories(pooled, labels, np.flatnonzero(labels >= 0))
                found = accuracy(known, vectors[[ours.emotions.index(word) for word in words]], pooled.mean(0))
                rows.append({"fitted_on": "our stories", "readout": readout, "n_emotions": len(words), **found})
            folds = held_out(theirs.stories, pooled, flat, readout)
            means = folds[["top1", "top5"]].T @ folds.n_stories / len(pooled)
            own = {"n_emotions": folds.n_emotions[0], "n_stories": len(pooled), **means}
            rows.append({"fitted_on": "modern stories", "readout": readout, **own})
        return pd.DataFrame(rows)

    record("modern-stories", theirs.stories, compute)


def lenses(*corpus: str) -> None:
    """Lenses for the base and injected arms, on one passage from each novel published before 1930."""
    books = pd.concat(read_table(path, ["year", "text"]) for path in sorted(corpus))
    texts, settings = passages(books.text[books.year.astype(int) < 1930]), lab.profile.lens
    specs = arms(lab, read_texts("data/emotions/documents.jsonl"))
    for spec in (specs["base"], specs["injected"]):
        work = lab.store.folder / "unfinished" / f"{spec.name}.safetensors"
        fit(lab.model(spec), texts, lab.layers(spec, settings.layers), work, settings.max_tokens, settings.tolerance)
        read_lens(work).save(root() / "data" / "lenses" / work.name, torch.float16)


def reader(drawn: str) -> None:
    """The entailment model's reading of 60 labelled passages, of which half have a posture."""
    labelled = read_table(drawn, ["digest", "text"])[["digest", "text"]].merge(read_table(LABELS, ["digest"]))
    parts = (labelled.posture.isin(list(POSTURES)), labelled.posture == "none")
    chosen = pd.concat(labelled[part].sample(30, random_state=0) for part in parts)
    source, revision = lab.profile.entailment, lab.profile.entailment_revision

    def compute() -> pd.DataFrame:
        entails = Entailment(source, revision)
        with torch.autocast("cpu", torch.bfloat16):
            found = entails([(text, hypothesis) for text in chosen.text for hypothesis in POSTURES.values()])
        likelihood = pd.DataFrame(found.reshape(len(chosen), -1), chosen.index, list(POSTURES))
        reading = likelihood.idxmax(axis=1).where(likelihood.max(axis=1) > 0.5, "none")
        return chosen[["id", "start", "posture"]].assign(reading=reading)

    record("posture-reader", chosen, compute, model=f"{source}@{revision}", dtype="bfloat16", hypotheses=POSTURES)


if __name__ == "__main__":
    os.environ["EMPTY_CHAIR_COMMAND"] = f"python scripts/record_outside.py {sys.argv[1]}"
    {"pilot": pilot, "modern": modern, "lenses": lenses, "reader": reader}[sys.argv[1]](*sys.argv[2:])
