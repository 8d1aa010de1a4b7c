"""What linkstack needs of the machine that it runs on."""

import os
import sys
import tempfile
from pathlib import Path


def require_posix() -> None:
    """Exit with a message on Windows."""
    if sys.platform == "win32":
        sys.exit("error: linkstack's workflow runs on Linux and macOS. On Windows, use it inside WSL.")


def find_room_for_caches() -> None:
    """numba and Snakemake fail if they cannot write their caches, as where the home folder is read-only."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    if sys.platform == "linux" and not _can_write(usual):
        here = Path(".snakemake/cache").absolute()
        os.environ.setdefault("HF_HOME", str(usual / "huggingface"))  # models that are there can still be read
        os.environ["XDG_CACHE_HOME"] = str(here) if _can_write(here) else tempfile.mkdtemp(prefix="linkstack")


def _can_write(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK)  # noqa: PTH112
