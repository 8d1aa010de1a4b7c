"""Let Snakemake start this Python wherever it is installed."""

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
