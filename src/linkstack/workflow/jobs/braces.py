"""Snakemake takes braces in an input's path for a wildcard, and has no escape. So such a file goes by a link."""

from contextlib import suppress
from pathlib import Path

import xxhash

LINKS = Path(".snakemake/inputs")


def without_braces(path: Path) -> str:
    """The path itself, or a link to it that keeps its name and ending."""
    if not set(str(path)) & set("{}"):
        return str(path)
    target = path.absolute()
    link = LINKS / xxhash.xxh3_64_hexdigest(bytes(target)) / path.name.replace("{", "(").replace("}", ")")
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(target)
    return str(link)


def as_given(path: str) -> Path:
    """The reverse of `without_braces`, so that a message names the user's own file."""
    return Path(path).readlink() if Path(path).is_relative_to(LINKS) else Path(path)
