"""Work shared among the processes that `accelerate launch` starts. With one process, all of this is the identity."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather_object, reduce
from torch import Tensor

from helpers.errors import UserError

T = TypeVar("T")


def state() -> Any:
    return PartialState(cpu=not torch.cuda.is_available())


def my_share(items: Sequence[T]) -> Sequence[T]:
    return items[state().process_index :: state().num_processes]


def summed(values: Tensor) -> Tensor:
    """The sum of every process's tensor."""
    if state().num_processes == 1:
        return values
    total: Tensor = reduce(values.to(state().device), "sum")
    return total.to(values.device)


def gathered(items: list[T]) -> list[T]:
    """Every process's list, end to end."""
    state()
    return list(gather_object(items))


def on_main(action: Callable[[], T]) -> T:
    """Run `action` in the main process, which alone touches files. Every process gets its result or its error."""
    outcome: list[Any] = [None]
    if state().is_main_process:
        try:
            outcome = [action()]
        except UserError as error:
            outcome = [error]
    (result,) = broadcast_object_list(outcome)
    if isinstance(result, UserError):
        raise result
    return result
