"""Whether code that comes with a model may run."""

import json
from pathlib import Path
from typing import Any

from helpers.errors import UserError
from helpers.models.identity import is_commit
from helpers.models.sources import Source


def read_config(path: Path) -> dict[str, Any]:
    try:
        config = json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(config, dict):
        raise UserError(f"{path} should hold a JSON object.")
    return config


def require_trust(source: Source, allowed: bool, field: str) -> None:
    """Refuse unless the user has allowed the code and `field` fixes which code that is."""
    if not allowed or not is_commit(source.revision):
        raise UserError(
            f"{source.name} needs to run its own code. Read that code; then, in data/models.yml, set `{field}` to the "
            "full hash of the commit that you read, and `allow_remote_code: true`."
        )
    for file in source.matching("config.json", "tokenizer_config.json"):
        # transformers reads `owner/name--module.Class` from another repository's newest commit.
        if (source.folder / file).is_file() and "--" in str(read_config(source.folder / file).get("auto_map")):
            raise UserError(f"{source.name} takes code from another repository, which `{field}` does not pin.")
