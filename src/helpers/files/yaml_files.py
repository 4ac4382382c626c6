"""Read YAML within limits."""

from pathlib import Path
from typing import Any

import yaml

from helpers.errors import UserError

MAX_BYTES = 4 * 2**20
MAX_DEPTH = 20


def read_yaml(path: Path, typed: bool = True) -> Any:
    """The file's contents. Unless `typed`, every scalar stays text, so that `no` and `007` survive."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: more than {MAX_BYTES // 2**20} MB of YAML. Use CSV or JSON Lines.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        _check_structure(path, text)
        return yaml.load(text, yaml.SafeLoader if typed else yaml.BaseLoader)
    except (yaml.YAMLError, UnicodeDecodeError) as error:
        raise UserError(f"{path}: not valid UTF-8 YAML. {' '.join(str(error).split())}") from None


def _check_structure(path: Path, text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise UserError(f"{path}: nested more than {MAX_DEPTH} deep.")
