"""The state of a training run, saved often enough that a kill costs little."""

import pickle
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from helpers.errors import UserError
from helpers.files.writing import atomic
from helpers.models import parallel

SECONDS_BETWEEN_SAVES = 30.0
# A larger state waits longer in proportion: ten minutes for the 6 GB of a rank-128 adapter on talkie.
SMALL_STATE = 300_000_000


@dataclass
class Checkpoint:
    """`job` is a digest of the model, documents and settings."""

    path: Path
    job: str
    weights: dict[str, torch.nn.Parameter]
    optimizers: list[torch.optim.Optimizer]
    saved_at: float = field(default_factory=time.monotonic)

    def restore(self) -> list[Any]:
        """Load the saved state, if there is one, and return the loss, or other record, of each step taken."""
        state = parallel.on_main(self._read)
        if state is None:
            return []
        with torch.no_grad():
            for name, weight in self.weights.items():
                weight.copy_(state["weights"][name])
        for number, optimizer in enumerate(self.optimizers):
            optimizer.load_state_dict(state[_slot(number)])
        return list(state["losses"])

    def save_now_and_then(self, losses: list[Any]) -> None:
        size = 3 * sum(weight.nbytes for weight in self.weights.values())  # with Adam's two moments
        wait = SECONDS_BETWEEN_SAVES * max(1, size / SMALL_STATE)
        if parallel.state().is_main_process and time.monotonic() - self.saved_at >= wait:
            state = {_slot(number): optimizer.state_dict() for number, optimizer in enumerate(self.optimizers)}
            with atomic(self.path) as scratch, scratch.open("wb") as file:
                torch.save({"job": self.job, "weights": self.weights, "losses": losses} | state, file)
            self.saved_at = time.monotonic()

    def _read(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        try:
            state: dict[str, Any] = torch.load(self.path, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError):
            raise UserError(f"{self.path} is damaged. Delete it to train from the start.") from None
        if not isinstance(state, dict) or not {"job", "weights", "optimizer", "losses"} <= set(state):
            raise UserError(f"{self.path} is not a training checkpoint. Move it, or train into another place.")
        if state["job"] != self.job:
            raise UserError(f"{self.path} is from a run with another model, other documents or other settings.")
        return state


def _slot(number: int) -> str:
    return f"optimizer{number or ''}"
