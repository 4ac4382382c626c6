"""Progress for long work, on standard error, which the book does not publish."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

_showing = Lock()


def progress(steps: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Show a bar once the work has lasted two seconds. A loop inside another shows none."""
    with outermost() as shown:
        yield from tqdm(steps, desc=label, total=total, delay=2, mininterval=2, leave=False) if shown else steps


@contextmanager
def outermost() -> Iterator[bool]:
    """Whether no bar is showing. Within the block, no other will."""
    free = _showing.acquire(blocking=False)
    try:
        yield free
    finally:
        if free:
            _showing.release()
