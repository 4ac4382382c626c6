"""Progress for long work, on standard error, which the book does not publish."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(steps: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Show a bar once the work has lasted two seconds."""
    return tqdm(steps, desc=label, total=total, delay=2, mininterval=2, leave=False)
