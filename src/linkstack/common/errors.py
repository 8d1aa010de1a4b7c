"""The one error that users are meant to read."""

from typing import Any


class InputError(ValueError):
    """A file, a setting or a cached array cannot be used. The message says which, and why."""


def require_type(name: str, given: object, kinds: Any, in_words: str) -> None:
    """Raise an `InputError` unless an argument of the API is an instance of `kinds`."""
    if not isinstance(given, kinds):
        raise InputError(f"`{name}` must be {in_words}, not {type(given).__name__}")
