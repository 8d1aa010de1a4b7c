"""Run each job in a fork of one process that has imported the large libraries, which is most of a small job's time.

A job gets its own folder, environment and terminal, and ends when the command that Snakemake started for it does.
"""

import atexit
import gc
import json
import os
import runpy
import select
import shlex
import shutil
import signal
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from threadpoolctl import threadpool_info

ADDRESS = "LINKSTACK_WARM"  # `off`, or the socket of a server that runs already
FEWEST_JOBS = 12  # for which the imports pay
LIBRARIES = ("snakemake.iocontainers", "pandas", "numba", "sklearn.model_selection", "lightgbm", "torch")
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "MKL_NUM_THREADS")


def start_jobs_warm(jobs: int) -> None:
    """Call it in the process that is about to start so many jobs on this machine. On macOS, such a fork can crash."""
    if (os.environ.get(ADDRESS) or jobs >= FEWEST_JOBS or warm_up.cache_info().currsize) and (address := warm_up()):
        # Snakemake puts this in front of a job's script, in a shell's command.
        hand_over = str(Path(__file__).with_name("hand_over.py"))
        sys.executable = shlex.join([sys.executable, "-I", "-S", hand_over, address])


@cache
def warm_up() -> str | None:
    """Start the server, which imports while this process does other work. It gives the socket, unless it is off."""
    address = os.environ.get(ADDRESS)
    if sys.platform != "linux" or address == "off":
        return None
    if not address:
        address = f"{tempfile.mkdtemp(prefix='linkstack')}/socket"
        one_thread = os.environ | dict.fromkeys(THREADS, "1")  # a pool of threads would not survive a fork
        command = [sys.executable, "-P", "-m", __name__, address]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env=one_thread)
        atexit.register(shutil.rmtree, Path(address).parent, ignore_errors=True)
        atexit.register(server.kill)
    return address


def import_ahead(modules: Iterable[str]) -> None:
    """Do once what each job would do first."""
    for module in modules:
        import_module(module)
    target = import_module("numba.core.registry").cpu_target
    target.typing_context.refresh()
    target.target_context.refresh()
    threadpool_info()  # which finds the libraries that `limit_threads` limits
    gc.freeze()  # or each fork's first collection would copy every page


def serve(address: str, run: Callable[[str], object] = lambda script: runpy.run_path(script, None, "__main__")) -> None:
    """Take jobs until standard input closes, as it does when whoever started this has gone."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            streams = socket.recv_fds(self.request, 1, 3)[1]
            script, folder, environment = json.loads(self.rfile.readline())
            if not (worker := os.fork()):
                _become_job(streams, script, folder, environment, run)
            threading.Thread(target=_kill_when_closed, args=(self.request, worker), daemon=True).start()
            self.wfile.write(b"%d" % os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]))

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        max_children, request_queue_size, block_on_close = 4096, 1024, False

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with Server(address, Handler) as server:
        while sys.stdin not in select.select([sys.stdin, server], [], [])[0]:
            server.handle_request()
            server.collect_children()


def _kill_when_closed(connection: socket.socket, worker: int) -> None:
    with suppress(OSError):
        connection.recv(1)
    with suppress(ProcessLookupError):  # it has finished
        os.kill(worker, signal.SIGKILL)


def _become_job(
    streams: list[int], script: str, folder: str, environment: dict[str, str], run: Callable[[str], object]
) -> NoReturn:
    status = 1
    try:
        for own, given in enumerate(streams):
            os.dup2(given, own)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        tempfile.tempdir, sys.argv = None, [script]
        signal.signal(signal.SIGINT, signal.default_int_handler)
        import_module("numpy.random").seed()
        run(script)
        status = 0
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        status = stop.code if isinstance(stop.code, int) else int(bool(stop.code))
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(Exception):
            atexit._run_exitfuncs()
            sys.stdout.flush()
        os._exit(status)


if __name__ == "__main__":
    import_ahead([*LIBRARIES, "linkstack.workflow.plan"])
    serve(sys.argv[1])
    Path(sys.argv[1]).unlink()  # its run was killed
    Path(sys.argv[1]).parent.rmdir()
