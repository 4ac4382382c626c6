"""Read a `torch.save` file one tensor at a time, running nothing from it.

The file is not memory-mapped. Mapped pages count against the process, and Linux refuses a private mapping that is
larger than its memory.
"""

import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from helpers.errors import UserError


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._records = _records(path)
            saved = torch.load(path, map_location="meta", weights_only=True)
        except pickle.UnpicklingError:
            raise UserError(f"{path} holds more than tensors, and opening it could run code. It is refused.") from None
        except (zipfile.BadZipFile, RuntimeError, EOFError, struct.error):
            raise UserError(f"{path} is damaged, incomplete or not a PyTorch checkpoint. Fetch it again.") from None
        if isinstance(saved, dict):
            saved = saved.get("model_state_dict", saved.get("model", saved))
        if not isinstance(saved, dict) or not all(isinstance(value, Tensor) for value in saved.values()):
            raise UserError(f"{path} does not hold a model's weights.")
        self._layouts = {str(key).replace("_orig_mod.", ""): layout for key, layout in saved.items()}
        self.shapes = {key: tuple(layout.shape) for key, layout in self._layouts.items()}

    def shape(self, key: str, ndim: int) -> tuple[int, ...]:
        if len(self.shapes.get(key, ())) != ndim:
            raise self._unknown(f"it lacks {key}")
        return self.shapes[key]

    def require(self, expected: dict[str, tuple[int, ...]]) -> None:
        """Exactly these tensors. A variant keeps its constants in code, so it could load and give wrong numbers."""
        if missing := expected.keys() - self.shapes.keys():
            raise self._unknown(f"it lacks {min(missing)}")
        if extra := self.shapes.keys() - expected.keys():
            raise self._unknown(f"it also holds {min(extra)}")
        for key, shape in expected.items():
            if self.shapes[key] != shape:
                raise self._unknown(f"{key} has the shape {self.shapes[key]}, not {shape}")

    def read(self, key: str) -> Tensor:
        layout = self._layouts[key]
        start, size = layout.untyped_storage()._checkpoint_offset, layout.element_size()
        first = layout.storage_offset()
        span = 1 + sum((length - 1) * step for length, step in zip(layout.shape, layout.stride(), strict=True))
        # torch works the offset out from how it writes files, which is wrong for one that has been zipped again.
        if self._records.get(start, 0) < (first + span) * size:
            raise UserError(f"{self.path} was altered after torch.save wrote it. Fetch it again.")
        data = np.fromfile(self.path, np.uint8, count=span * size, offset=start + first * size)
        return torch.from_numpy(data).view(layout.dtype).as_strided(layout.shape, layout.stride())

    def _unknown(self, fault: str) -> UserError:
        return UserError(f"{self.path} is not of a known architecture: {fault}.")


def _records(path: Path) -> dict[int, int]:
    """The length of each uncompressed record in the archive, by the offset of its first byte."""
    records = {}
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        for record in archive.infolist():
            if record.compress_type == zipfile.ZIP_STORED:
                file.seek(record.header_offset)
                name_and_extra = struct.unpack("<26xHH", file.read(30))
                records[file.tell() + sum(name_and_extra)] = record.file_size
    return records
