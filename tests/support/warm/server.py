"""Run each job in a fork of one process that has imported the large libraries, which is most of a tiny job's time.

No linkstack module is imported here, so a job still loads the sources of its own project.
A job fails if it touches a cached file that its rule does not declare.
"""

import json
import os
import re
import runpy
import socket
import socketserver
import sys
from functools import partial
from importlib import import_module

LIBRARIES = "gensim lightgbm matplotlib.figure numba sklearn.model_selection snakemake.iocontainers torch._dynamo"
WATCHED = re.compile(r"(cached_scores|submissions)/(?!.*(/logs/|\.part$)).*")


def note_file(touched, event, arguments):
    """Collect the cached files and results that a job opens, or renames a finished file to."""
    path = arguments[event == "os.rename"] if event in ("open", "os.rename") else None
    if isinstance(path, str | os.PathLike) and WATCHED.fullmatch(path := os.path.relpath(path)):
        touched.add(path)


class Job(socketserver.StreamRequestHandler):
    def handle(self):
        for own, given in enumerate(socket.recv_fds(self.request, 1, 2)[1], start=1):
            os.dup2(given, own)
        script, folder, environment = json.loads(self.rfile.readline())
        os.chdir(folder)
        os.environ.update(environment)
        sys.path[:0], sys.argv = environment["PYTHONPATH"].split(os.pathsep), [script]
        touched = set()
        sys.addaudithook(partial(note_file, touched))
        try:
            rule = runpy.run_path(script, run_name="__main__")["snakemake"]
            if undeclared := touched - {*map(os.path.relpath, [*rule.input, *rule.output])}:
                print(f"rule {rule.rule} does not declare {sorted(undeclared)}")
            else:
                self.wfile.write(b"done")
        finally:
            sys.stdout.flush()


if __name__ == "__main__":
    with type("Server", (socketserver.ForkingMixIn, socketserver.UnixStreamServer), {})(sys.argv[1], Job) as server:
        for library in [*LIBRARIES.split(), "torch_geometric.data"]:
            import_module(library)
        print("ready", flush=True)
        server.serve_forever()
