"""A stored measurement is a module-level function whose arguments are its key.

    @measurement("scores", method=1, uses=["probes.scoring"])
    def _scores(subject: Subject, probes: pd.DataFrame) -> pd.DataFrame:
        return scoring.score(subject.model(), probes)

    table = _scores(lab.subject("gpt2"), probes)

It is given no lab and no profile, and must read no variable from outside itself, which would miss the key. An
argument is plain data, settings, a table, a `Path` (which counts by its contents) or another measurement's `Recipe`.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any

import pandas as pd

from helpers.errors import UserError
from helpers.files.digests import digest, file_digest
from helpers.results.migrations import spelt
from helpers.results.store import Store
from helpers.stimuli.registry import ModelSpec
from helpers.stimuli.screen import screened

if TYPE_CHECKING:
    from helpers.models.model import Model

RESERVED = {"model", "dtype", "four_bit", "judge", "methods"}

_running: ContextVar["Measurement | None"] = ContextVar("running", default=None)


@dataclass(frozen=True)
class Subject:
    """A language model, loaded when `model` is called. `adapted(folder, suffix)` is the same under an adapter.

    `key` says which model it is, and `labels` are columns that name it. `in_memory` gives the model if it has been
    steered or edited, or was handed over loaded. No key describes that one, so its results are never stored.
    """

    store: Store
    key: dict[str, Any]
    labels: dict[str, str]
    model: Callable[[], "Model"]
    adapted: Callable[[Path, str], "Subject"]
    in_memory: Callable[[], "Model | None"] = lambda: None


@dataclass(frozen=True)
class Work:
    """`folder` is to be filled. `unfinished` is where long work keeps its state, so that a killed run resumes."""

    folder: Path
    unfinished: Path


@dataclass(frozen=True)
class Measurement:
    name: str
    function: Callable[..., Any]
    method: int
    uses: Sequence["str | Measurement"]
    n_given = 1

    def __post_init__(self) -> None:
        function = self.function
        if not isinstance(function, FunctionType) or not function.__qualname__.isidentifier() or function.__closure__:
            raise TypeError(f"The measurement {self.name} must be a function at the top level of a module.")
        for parameter in self.signature.parameters.values():
            if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD or parameter.name in RESERVED:
                raise TypeError(f"The measurement {self.name} cannot have the parameter {parameter}.")

    @property
    def signature(self) -> inspect.Signature:
        """The parameters that make up the key."""
        return inspect.Signature(list(inspect.signature(self.function).parameters.values())[self.n_given :])

    def methods(self) -> dict[str, int]:
        """Its own method number, and those of all that it uses."""
        numbers = {self.name: self.method}
        for used in self.uses:
            numbers |= {used: import_module(f"helpers.{used}").METHOD} if isinstance(used, str) else used.methods()
        return numbers

    def recipe(self, *values: Any, **named: Any) -> "Recipe":
        """The measurement with its arguments. A table's index is no part of a key, so the function never sees it."""
        bound = self.signature.bind(*values, **named)
        bound.apply_defaults()
        arguments = {
            name: value.reset_index(drop=True) if isinstance(value, pd.DataFrame) else value
            for name, value in bound.arguments.items()
        }
        return Recipe(self, arguments)

    @contextmanager
    def _run(self) -> Iterator[None]:
        outer = _running.get()
        if outer and self.name not in outer.methods():
            raise TypeError(f"The measurement {outer.name} draws on {self.name}, so it must list that in `uses`.")
        token = _running.set(self)
        try:
            yield
        finally:
            _running.reset(token)


@dataclass(frozen=True)
class Recipe:
    """A measurement and its arguments. As another's argument, it lets that one open without this having been made."""

    measurement: Measurement
    arguments: dict[str, Any]

    @property
    def key(self) -> dict[str, Any]:
        keyed = {name: _keyed(value) for name, value in self.arguments.items()}
        return keyed | {"methods": self.measurement.methods()}


class Table(Measurement):
    def __call__(self, subject: Subject, *values: Any, **named: Any) -> pd.DataFrame:
        """The stored table, with `origin` and the subject's labels."""
        recipe = self.recipe(*values, **named)
        with self._run():
            if changed := subject.in_memory():
                found = self.function(replace(subject, model=lambda: changed), **recipe.arguments)
                return screened(found.reset_index(drop=True)).assign(origin="computed", **subject.labels)
            table = subject.store.table(
                self.name, subject.key | recipe.key, lambda: self.function(subject, **recipe.arguments)
            )
        return table.assign(**subject.labels)


class Files(Measurement):
    n_given = 2

    def __call__(self, subject: Subject, *values: Any, **named: Any) -> Path:
        """The folder that holds the stored files."""
        recipe = self.recipe(*values, **named)
        key = subject.key | recipe.key

        def write(folder: Path) -> None:
            if subject.in_memory():
                raise UserError(f"{subject.labels['model']} has no {self.name} yet. Fit one before changing the model.")
            unfinished = subject.store.folder / "unfinished" / digest(spelt(self.name, key))
            self.function(subject, Work(folder, unfinished), **recipe.arguments)

        with self._run():
            return subject.store.entry(self.name, key, write).folder


def measurement(
    name: str, *, method: int, uses: Sequence[str | Measurement] = ()
) -> Callable[[Callable[..., pd.DataFrame]], Table]:
    """Declare `function(subject, ...) -> table`. Raise `method` when a change alters what it returns.

    `uses` lists the measurements that it draws on, and the modules under `helpers` whose `METHOD` it rests on.
    """
    return lambda function: Table(name, function, method, uses)


def fitted(name: str, *, method: int, uses: Sequence[str | Measurement] = ()) -> Callable[[Callable[..., None]], Files]:
    """Declare `function(subject, work, ...)`, a measurement that writes files into `work.folder`."""
    return lambda function: Files(name, function, method, uses)


def _keyed(value: Any) -> Any:
    if isinstance(value, ModelSpec):
        raise TypeError("A model's name does not say what its weights are. Measure it as the subject.")
    if isinstance(value, Recipe):
        return digest(spelt(value.measurement.name, value.key))
    return file_digest(value) if isinstance(value, Path) else value
