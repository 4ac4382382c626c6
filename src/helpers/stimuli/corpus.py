"""Passages of running text."""

import random
from collections.abc import Iterable


def passages(texts: Iterable[str], n_words: int = 120, seed: int = 0) -> list[str]:
    """One passage from each text, starting at a paragraph drawn at random, in a random order."""
    rng, found = random.Random(seed), []
    for text in texts:
        paragraphs = [words for line in text.split("\n") if len(words := line.split()) >= n_words]
        if paragraphs:
            found.append(" ".join(rng.choice(paragraphs)[:n_words]))
    rng.shuffle(found)
    return found
