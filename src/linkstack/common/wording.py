"""Counts and lists within messages."""

from collections.abc import Sequence


def counted(count: int, one: str, several: str = "") -> str:
    """`1 paper` and `1,200 papers`. Give `several` if it is more than `one` with an s."""
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


def abridged(items: Sequence[str], most: int, between: str = ", ") -> str:
    """Up to `most` of them, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return between.join(items[:most]) + more
