"""Fitted things on disk: safetensors files that state their format and version."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from helpers.errors import UserError
from helpers.results.files import atomic

VERSION = 1


def save_arrays(path: Path, kind: str, arrays: dict[str, np.ndarray], about: dict[str, Any]) -> None:
    header = {"empty_chair": json.dumps({"format": kind, "version": VERSION, **about})}
    with atomic(path) as scratch:
        scratch.write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}, header))


def load_arrays(path: Path, kind: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads((file.metadata() or {}).get("empty_chair", "{}"))
            if about.pop("format", None) != kind:
                raise UserError(f"{path} is not a saved {kind}.")
            if about.pop("version") > VERSION:
                raise UserError(f"{path} was written by a later release of empty-chair. Upgrade to open it.")
            return {name: file.get_tensor(name) for name in file.keys()}, about  # noqa: SIM118
    except (SafetensorError, FileNotFoundError) as error:
        raise UserError(f"{path}: cannot read this {kind} ({error}).") from None
