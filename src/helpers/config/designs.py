"""Designs, `data/designs/NAME.yml`: the windows, sizes and settings that a set of twins shares."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from helpers.config.pretraining import Pretraining
from helpers.config.profiles import Dtype, Settings, read_named


def _apart(windows: list[str]) -> list[str]:
    if not all(re.fullmatch(r"\d{4}-\d{4}", window) and window[:4] <= window[5:] for window in windows):
        raise ValueError("a window is its first and last year, as in 1884-1896")
    if any(earlier[5:] >= later[:4] for earlier, later in pairwise(windows)):
        raise ValueError("windows must be in order, and must not overlap")
    return windows


Windows = Annotated[list[str], Field(min_length=2), AfterValidator(_apart)]


class Spans(Settings):
    windows: Windows


class Recipe(Settings):
    """A reading of `tokens` tokens, `passes` times over, in blocks of `block`, with `batch` blocks to a step."""

    tokens: PositiveInt
    passes: PositiveInt = 1
    block: int = Field(ge=16)
    batch: PositiveInt
    learning_rate: PositiveFloat

    @property
    def n_blocks(self) -> int:
        """The tokens, rounded up to whole steps."""
        return -(-self.tokens // (self.block * self.batch)) * self.batch


class LoraRecipe(Recipe):
    """`depth` is the share of the blocks, from the top, that is adapted. A CPU samples `candidates` for the softmax."""

    rank: PositiveInt
    depth: float = Field(default=1, gt=0, le=1)
    candidates: PositiveInt | None = None
    muon: bool = False
    head: bool = False
    # Nothing reads this, but designs of version 1 may have it.
    eight_bit: bool = False


class ScratchRecipe(Recipe):
    """The size of a twin that `training.pretraining` makes, with a tokenizer learnt from its own books."""

    replicates: int = Field(ge=0, le=26)
    vocabulary: int = Field(ge=257)
    layers: PositiveInt
    width: int = Field(ge=32, multiple_of=32)
    # Nothing reads these, but designs of version 1 may have them.
    learning_rate: PositiveFloat = 1
    weight_decay: float = Field(default=0, ge=0)

    def plan(self, seed: int) -> Pretraining:
        sizes = self.model_dump(include={"vocabulary", "layers", "width"})
        tokens = self.passes * self.n_blocks * self.block
        return Pretraining(tokens=tokens, context=self.block, batch=self.batch * self.block, seed=seed, **sizes)


class Design(Settings):
    """With no `base` and `lora`, all the twins are from scratch, and so are the dosed ones."""

    version: Literal[1]
    base: str | None = None
    dtype: Dtype = "float32"
    windows: Windows
    replicates: int = Field(default=3, ge=1, le=26)
    held_out: PositiveInt = 9
    passages: PositiveInt = 12
    passage_words: PositiveInt = 80
    seed: int = Field(default=0, ge=0)
    lora: LoraRecipe | None = None
    scratch: ScratchRecipe | None = None
    balanced: bool = False
    collection_twins: int = Field(default=0, ge=0)
    doses: list[Annotated[float, Field(gt=0, lt=1)]] = Field(default=[])
    dose_tokens: PositiveInt = 64_000
    dose_repeats: PositiveInt = 1

    @property
    def scratch_replicates(self) -> int:
        return self.scratch.replicates if self.scratch else 0

    @model_validator(mode="after")
    def _same_groups(self) -> Self:
        if self.scratch_replicates not in (0, 1, self.replicates):
            raise ValueError("scratch.replicates is 0, 1 (which reads all of a window's authors) or `replicates`")
        return self

    @model_validator(mode="after")
    def _some_twins(self) -> Self:
        if (self.base is None) != (self.lora is None):
            raise ValueError("LoRA twins need both `base` and `lora`")
        if not (self.lora or self.scratch_replicates):
            raise ValueError("with no `lora`, scratch.replicates must be at least 1")
        return self


def read_design(name: str) -> Design:
    """A design by its name, or from a YAML file."""
    return read_named(Design, name)


def last_year(window: str) -> int:
    return int(window[5:])


def window_of(year: int, windows: Sequence[str]) -> str:
    """The window that holds the year, or nothing."""
    return next((window for window in windows if int(window[:4]) <= year <= last_year(window)), "")
