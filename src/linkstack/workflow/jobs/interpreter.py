"""Prepare the Python processes that Snakemake starts."""

import os
import shlex
import sys


def make_python_safe_for_shells() -> None:
    """Reduce `sys.executable` to its name, and put its folder first on PATH, if its path would need quotes.

    Snakemake hands Python's path to a shell without quotes, so one with a space must be found by name.
    """
    if shlex.quote(sys.executable) != sys.executable:
        programs, sys.executable = os.path.split(sys.executable)
        os.environ["PATH"] = programs + os.pathsep + os.environ["PATH"]


def let_jobs_reuse_memory() -> None:
    """By default, glibc hands each large array back to the system, and the next one is paged in anew."""
    tunables = {"mmap_threshold": 2**27, "trim_threshold": 2**28, "arena_max": 1, "hugetlb": 1}
    os.environ.setdefault("GLIBC_TUNABLES", ":".join(f"glibc.malloc.{key}={value}" for key, value in tunables.items()))
