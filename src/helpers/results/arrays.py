"""Fitted things on disk: safetensors files that state their format and version."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from helpers.errors import UserError
from helpers.files.writing import atomic

VERSIONS = {"lens": 1, "emotion probe": 3}


def save_arrays(path: Path, kind: str, arrays: dict[str, np.ndarray], about: dict[str, Any]) -> None:
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    header = {"format": kind, "version": VERSIONS[kind], **about, "checksum": _checksum(arrays, about)}
    with atomic(path) as scratch:
        scratch.write_bytes(save(arrays, {"empty_chair": json.dumps(header)}))


def about_arrays(path: Path, kind: str) -> tuple[list[str], dict[str, Any]]:
    """The names of the file's arrays, and what it says of itself."""
    names, about = _header(path, kind)
    about.pop("checksum", None)
    return names, about


def about_if_unchanged(path: Path, kind: str) -> dict[str, Any] | None:
    """What the file says of itself, or None unless its checksum shows that no other program has rewritten it."""
    _, about = _header(path, kind)
    checksum = about.pop("checksum", None)
    return about if checksum == _checksum(load_file(path), about) else None


def _checksum(arrays: dict[str, np.ndarray], about: dict[str, Any]) -> str:
    total = hashlib.sha256(json.dumps([about, sorted(arrays)]).encode())
    for name in sorted(arrays):
        total.update(arrays[name].data)
    return total.hexdigest()[:20]


def _header(path: Path, kind: str) -> tuple[list[str], dict[str, Any]]:
    try:
        with safe_open(path, "numpy") as file:
            names, about = list(file.keys()), json.loads((file.metadata() or {}).get("empty_chair", "{}"))
    except (SafetensorError, OSError) as error:
        raise UserError(f"{path}: cannot read this {kind} ({error}).") from None
    if about.pop("format", None) != kind:
        raise UserError(f"{path} is not a saved {kind}.")
    if about.pop("version") > VERSIONS[kind]:
        raise UserError(f"{path} was written by a later release of empty-chair. Upgrade to open it.")
    return names, about


def load_arrays(path: Path, kind: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    _, about = about_arrays(path, kind)
    return load_file(path), about
