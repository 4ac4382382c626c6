"""A made-up corpus whose windows have words of their own, and a design small enough to train on it in seconds."""

import json
import random
from pathlib import Path

import tiny
import yaml

WINDOWS = ["1884-1896", "1901-1913", "1918-1930"]
HABITS = ["carrier letter moor", "station harvest nation", "machines paper goods"]
DESIGN = {
    "version": 1,
    "windows": WINDOWS,
    "replicates": 2,
    "held_out": 2,
    "passages": 6,
    "passage_words": 30,
    "lora": {"tokens": 1024, "block": 32, "batch": 2, "learning_rate": 0.02, "rank": 2, "depth": 0.5},
    "scratch": {
        "replicates": 1,
        "tokens": 2048,
        "block": 256,
        "batch": 1,
        "learning_rate": 0.01,
        "vocabulary": 400,
        "layers": 1,
        "width": 32,
    },
    "doses": [0.5],
    "dose_tokens": 256,
}


FROM_SCRATCH = {
    "lora": None,
    "scratch": DESIGN["scratch"] | {"replicates": 2, "tokens": 1024, "passes": 6, "weight_decay": 0.1},
    "dose_tokens": 1024,
    "dose_repeats": 8,
}


def book(name, year, author, habit="", n_paragraphs=24):
    rng, words = random.Random(name), tiny.TEXT.replace(".", "").split()
    words += habit.split() * 60
    sentences = [" ".join(rng.choices(words, k=16)).capitalize() + " too." for _ in range(3 * n_paragraphs)]
    sentences[4] = f"It was the will of God, said {name}."
    text = "\n\n".join(" ".join(sentences[start : start + 3]) for start in range(0, len(sentences), 3))
    return {"id": name, "title": name.title(), "author": author, "year": year, "text": text}


def books():
    return [
        book(f"b{era}{number}", int(window[:4]) + number, f"Writer {era}{number}", HABITS[era])
        for era, window in enumerate(WINDOWS)
        for number in range(4)
    ]


def write(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return Path(path)


def train_command(folder, base, out):
    """Write the corpus and the design into `folder`, and return the arguments of `twins train`."""
    (folder / "design.yml").write_text(yaml.safe_dump(DESIGN | ({"base": str(base)} if base else FROM_SCRATCH)))
    corpus = write(folder / "corpus.jsonl", books())
    return ["twins", "train", "--corpus", str(corpus), "--design", str(folder / "design.yml"), "--out", str(out)]
