"""What can be known of models before any weights are fetched."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import huggingface_hub as hub
import pandas as pd

from helpers.errors import UserError
from helpers.models.adapter_files import vet_adapter
from helpers.models.devices import capacity, count_parameters, require_room, weight_bytes
from helpers.models.four_bit import require_bitsandbytes
from helpers.models.identity import hub_errors
from helpers.models.networks import vetted_config
from helpers.models.sources import parts
from helpers.models.tokenizer_files import tokenizer_runs_code
from helpers.stimuli.registry import ModelSpec, registry


def preflight(specs: Iterable[ModelSpec]) -> None:
    """Name, in one error, every model that is missing, gated, not allowed to run or too large for this machine.

    Each model is weighed against memory alone, and all that is still to be downloaded against the disk.
    """
    faults: list[str] = []
    downloads: dict[Path, int] = {}
    for spec in dict.fromkeys(specs):
        try:
            downloads |= _vet(spec)
        except UserError as error:
            faults.append(str(error) if str(error).startswith(spec.name) else f"{spec.name}: {error}")
    if downloads:
        cache = Path(hub.constants.HF_HUB_CACHE).absolute()
        free = shutil.disk_usage(next(folder for folder in (cache, *cache.parents) if folder.exists())).free
        if (needed := sum(downloads.values())) > free:
            faults.append(
                f"The downloads take {needed / 1e9:.1f} GB, but {cache} has {free / 1e9:.1f} GB free. "
                "Set HF_HOME to a folder on a larger disk."
            )
    if faults:
        raise UserError("\n- ".join(["Not every model can run here:", *faults]) if len(faults) > 1 else faults[0])


def listing() -> pd.DataFrame:
    """The registry. `memory` is the gigabytes that the weights would take here. Unknown sizes are missing values."""
    rows = [(spec.name, spec.period, spec.parameters, spec.licence, _gigabytes(spec)) for spec in registry().values()]
    table = pd.DataFrame(rows, columns=["name", "period", "parameters", "licence", "memory"])
    return table.astype({"parameters": "Int64", "memory": float})


def _gigabytes(spec: ModelSpec) -> float | None:
    return round(weight_bytes(spec, spec.parameters) / 1e9, 1) if spec.parameters else None


def _vet(spec: ModelSpec) -> dict[Path, int]:
    """The size of each file still to be fetched. Only config files are downloaded."""
    require_bitsandbytes(spec)
    if spec.parameters:
        require_room(spec, weight_bytes(spec, spec.parameters), capacity())
    found = parts(spec)
    downloads: dict[Path, int] = {}
    for part in (found.weights, found.tokenizer, *(adapter for adapter, _ in found.adapters)):
        if absent := part.absent:
            source = part.source
            # Anyone may list a gated repository. Only asking for a file shows whether it will be given.
            with hub_errors(source.name):
                hub.get_hf_file_metadata(hub.hf_hub_url(source.name, absent[0], revision=source.commit))
            downloads |= {source.folder / file: source.sizes[file] for file in absent}
    vetted_config(found.weights, spec)
    tokenizer_runs_code(found.tokenizer, spec)
    for adapter, under in found.adapters:
        vet_adapter(adapter, under)
    if not spec.parameters:
        require_room(spec, weight_bytes(spec, count_parameters(found.weights)), capacity())
    return downloads
