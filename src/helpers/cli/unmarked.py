"""How each command tells its own output where no mark vouches for it. Each gives the files that are its own."""

import json
from pathlib import Path
from typing import Any

from helpers.errors import UserError
from helpers.files.spreadsheets import reread_csv
from helpers.results.arrays import about_if_unchanged
from helpers.results.store import MANIFEST
from helpers.stimuli.probes import SCORE_COLUMNS
from helpers.stimuli.scores import holds_together

ADAPTER = ["adapter_model.safetensors", "adapter_config.json", "empty_chair.json"]
EXPORT = ["rows.jsonl", "rows.parquet", "emotions_order.json", "about.json", "jlens/judgments.jsonl"]
GRIDS = ["jlens/jlens_topk_stock.json", "jlens/jlens_topk_v2.json"]


def scores(path: Path) -> list[Path]:
    table = reread_csv(path)
    return [path] * (list(table) == SCORE_COLUMNS and table.model.nunique() == 1 and holds_together(table))


def probe(path: Path) -> list[Path]:
    return [path] * bool(_about(path, "emotion probe"))


def lens(made: str, path: Path) -> list[Path]:
    """`made` is `fit`, `merge` or `import`."""
    about = _about(path, "lens")
    found = about and ("fit" if about["job"] else "import" if about["dtype"] == "unknown" else "merge")
    return [path] * (found == made)


def adapter(folder: Path) -> list[Path]:
    """One with a provenance belongs to a study or to the store."""
    ours = _has_keys(folder / "empty_chair.json", "identity", "n_documents") and not (folder / MANIFEST).exists()
    return _present(folder, ADAPTER) * ours


def export(folder: Path) -> list[Path]:
    return _present(folder, EXPORT + GRIDS) * _has_keys(folder / "about.json", "version", "arms", "judges")


def _about(path: Path, kind: str) -> dict[str, Any] | None:
    """Nothing, for a file that is part of a stored or recorded result."""
    try:
        return None if path.with_name(MANIFEST).exists() else about_if_unchanged(path, kind)
    except UserError:
        return None


def _present(folder: Path, names: list[str]) -> list[Path]:
    return [folder / name for name in names if (folder / name).is_file()]


def _has_keys(path: Path, *keys: str) -> bool:
    try:
        found = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    return isinstance(found, dict) and found.keys() >= set(keys)
