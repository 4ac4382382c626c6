"""How free continuations are drawn."""

from pydantic import Field, PositiveFloat, PositiveInt

from helpers.config.profiles import Settings


class Sampling(Settings):
    """`top_k` 0 leaves every token in the draw."""

    n_tokens: PositiveInt = 50
    temperature: PositiveFloat = 0.8
    top_k: int = Field(default=40, ge=0)
    seed: int = 0
