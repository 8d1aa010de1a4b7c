"""One warm process for all the runs of a test session. A job fails if it touches a cached file that its rule omits.

No linkstack module stays imported, so a job loads the sources of its own project.
"""

import os
import re
import runpy
import sys
from functools import partial

from linkstack.workflow.jobs.warm import LIBRARIES, import_ahead, serve

WATCHED = re.compile(r"(cached_scores|submissions)/(?!.*(/logs/|\.part$)).*")


def note_file(touched, event, arguments):
    """Collect the cached files and results that a job opens, or renames a finished file to."""
    path = arguments[event == "os.rename"] if event in ("open", "os.rename") else None
    if isinstance(path, str | os.PathLike) and WATCHED.fullmatch(path := os.path.relpath(path)):
        touched.add(path)


def run_watched(script):
    sys.path[:0], touched = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)), set()
    sys.addaudithook(partial(note_file, touched))
    rule = runpy.run_path(script, run_name="__main__")["snakemake"]
    if undeclared := touched - {*map(os.path.relpath, [*rule.input, *rule.output])}:
        sys.exit(f"rule {rule.rule} does not declare {sorted(undeclared)}")


if __name__ == "__main__":
    import_ahead([*LIBRARIES, "gensim", "matplotlib.figure", "torch._dynamo", "torch_geometric.data"])
    for name in [name for name in sys.modules if name.startswith("linkstack")]:
        del sys.modules[name]
    serve(sys.argv[1], run_watched)
