"""One warm process for all the runs of a test session: its forks are Snakemake, `linkstack` and the jobs.

A job fails if it touches a cached file that its rule omits.
"""

import os
import pkgutil
import re
import runpy
import shlex
import sys
from functools import partial
from pathlib import Path

from snakemake.cli import get_argument_parser
from threadpoolctl import threadpool_info

import linkstack
from linkstack.common.components.sources import source_hash
from linkstack.workflow.jobs.warm import LIBRARIES, import_ahead, serve

WATCHED = re.compile(r"(cached_scores|submissions)/(?!.*(/logs/|\.part$)).*")
MORE_LIBRARIES = ("gensim", "matplotlib.figure", "snakemake.workflow", "torch._dynamo", "torch_geometric.data")


def note_file(touched, event, arguments):
    """Collect the cached files and results that a job opens, or renames a finished file to."""
    path = arguments[event == "os.rename"] if event in ("open", "os.rename") else None
    if isinstance(path, str | os.PathLike) and WATCHED.fullmatch(path := os.path.relpath(path)):
        touched.add(path)


def run_watched(script):
    sys.addaudithook(partial(note_file, touched := set()))
    rule = runpy.run_path(script, run_name="__main__")["snakemake"]
    if undeclared := touched - {*map(os.path.relpath, [*rule.input, *rule.output])}:
        sys.exit(f"rule {rule.rule} does not declare {sorted(undeclared)}")


def run(command):
    """`command` is a job's script, or `-m` with a module and its arguments."""
    sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    if not command.startswith("-m "):
        return run_watched(command)
    sys.argv = shlex.split(command)[1:]
    return runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    ours = [name for _, name, _ in pkgutil.walk_packages(linkstack.__path__, "linkstack.") if "__main__" not in name]
    get_argument_parser()  # which finds Snakemake's plugins
    source_hash(Path(linkstack.__file__), *ours)  # which parses each module, and remembers what it imports
    import_ahead([*LIBRARIES, *MORE_LIBRARIES, *ours])
    threadpool_info()  # which resolves the path of each loaded library, and is half of a small job
    serve(sys.argv[1], run)
