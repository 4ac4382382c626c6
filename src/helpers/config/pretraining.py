"""The size of a model that is trained from nothing, and how much it reads."""

import math

from pydantic import Field, PositiveFloat, PositiveInt

from helpers.config.profiles import Settings

# Width, layers and vocabulary, from the smallest model up.
SHAPES = [
    (64, 2, 1024),
    (128, 3, 4096),
    (192, 4, 8192),
    (256, 6, 8192),
    (320, 8, 8192),
    (512, 10, 16384),
    (768, 12, 32768),
    (1280, 20, 32768),
]
TOKENS_PER_WEIGHT = 5
# Beyond this a corpus teaches little, and a model begins to learn it by heart (Muennighoff et al., 2023).
MAX_PASSES = 4


class Pretraining(Settings):
    """The run ends after `tokens`. With `minutes` it ends by the clock if that comes first."""

    tokens: PositiveInt
    minutes: PositiveFloat | None = None
    width: int = Field(ge=32, multiple_of=32)
    layers: PositiveInt
    vocabulary: int = Field(ge=257)
    context: int = Field(default=512, ge=16)
    batch: PositiveInt
    seed: int = Field(default=0, ge=0)

    def tokens_in(self, minutes: float, flops: float) -> float:
        """What it reads in that time, on a machine that does `flops` operations in a second."""
        return 60 * minutes * flops / (6 * (self.block_weights + self.width * self.vocabulary))

    @property
    def block_weights(self) -> int:
        return 12 * self.width**2 * self.layers


def batch_for(tokens: float, context: int = 512) -> int:
    """Tokens in a step: a power of two times the context, near twice the square root of the whole reading."""
    return int(context * 2 ** round(math.log2(max(2 * math.sqrt(tokens) / context, 1))))


def sized(corpus_tokens: int, tokens: int | None, minutes: float | None, flops: float, seed: int = 0) -> Pretraining:
    """The largest shape that the budget and the corpus can feed."""
    most = min(tokens or MAX_PASSES * corpus_tokens, MAX_PASSES * corpus_tokens)
    fed: list[Pretraining] = []
    for width, layers, vocabulary in SHAPES:
        plan = Pretraining(
            tokens=most, minutes=minutes, width=width, layers=layers, vocabulary=vocabulary, batch=1, seed=seed
        )
        expected = min(most, plan.tokens_in(minutes or math.inf, flops))
        if not fed or expected >= TOKENS_PER_WEIGHT * plan.block_weights:
            fed.append(plan.model_copy(update={"batch": batch_for(expected)}))
    return fed[-1]
