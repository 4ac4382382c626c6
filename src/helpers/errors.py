"""The error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import ValidationError


class UserError(Exception):
    """A fault that the user can mend. The command prints its message without a traceback."""


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """An error for a misspelt name, which offers the nearest known one."""
    names = sorted(known)
    nearest = get_close_matches(name, names, n=1, cutoff=0.5)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Known: {', '.join(names[:30]) or 'none'}."
    return UserError(f"Unknown {what} {name!r}. {hint}")


def invalid(where: object, error: ValidationError) -> UserError:
    """A validation failure in one line, without the offending values, which may be secret."""
    faults = ((".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, ")) for each in error.errors())
    return UserError(f"{where}: {'; '.join(f'{field}: {cause}' if field else cause for field, cause in faults)}")
