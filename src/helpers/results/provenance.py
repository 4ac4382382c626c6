"""Where a stored result came from."""

import os
import platform
import sys
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel

VERSION = 1


class Provenance(BaseModel):
    """`inputs` holds everything that decides the result, with large inputs as digests.

    `seconds` is the time to make it from nothing, so it includes that of the stored results it drew on.
    """

    version: int = VERSION
    measure: str
    inputs: dict[str, Any]
    created: str
    seconds: float
    hardware: str
    command: str
    software: dict[str, str]

    @classmethod
    def now(cls, measure: str, inputs: dict[str, Any], seconds: float) -> "Provenance":
        return cls(
            measure=measure,
            inputs=inputs,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            seconds=round(seconds, 1),
            hardware=hardware(),
            command=os.environ.get("EMPTY_CHAIR_COMMAND", Path(sys.argv[0]).name),
            software={name: version(name) for name in ("empty-chair", "torch", "transformers")},
        )


def hardware() -> str:
    cores = f"{os.cpu_count()} {platform.machine()} cores"
    torch = sys.modules.get("torch")
    return f"{torch.cuda.get_device_name()}, {cores}" if torch and torch.cuda.is_initialized() else cores
