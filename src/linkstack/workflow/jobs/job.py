"""What every job does around its work: keep a log, respect its threads, and fail readably."""

import logging
import os
import resource
import sys
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from linkstack.common.errors import InputError
from linkstack.workflow.jobs.braces import as_given
from linkstack.workflow.jobs.logs import LINE, QUIET
from linkstack.workflow.jobs.orphans import record_job

log = logging.getLogger("linkstack")


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Run a script's body. Messages, warnings and any failure go to the rule's log and to the terminal."""
    record_job()
    label = " ".join(dict.fromkeys([snakemake.rule, *snakemake.wildcards]))
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter("[%(job)s] %(message)s", defaults={"job": label}))
    file = logging.FileHandler(snakemake.log[0], "w", encoding="utf-8")
    file.setFormatter(logging.Formatter(LINE))
    log.handlers, log.propagate = [file] if QUIET in os.environ else [terminal, file], False
    warnings.showwarning = lambda message, *_: log.warning(f"warning: {message}")
    log.setLevel(logging.DEBUG)
    limit_threads(snakemake.threads)

    started = time.perf_counter()
    try:
        yield
    except (InputError, OSError) as error:
        log.error("error: %s", error)
        sys.exit(1)
    except MemoryError as error:
        log.error("error: out of memory. %s", error)
        sys.exit(1)
    except Exception:
        log.exception(f"error: the job {label} failed")
        sys.exit(1)
    # Snakemake's benchmark misses short peaks of memory, and all of a warm job's.
    log.debug("finished in %.1f s, peak memory %d MB", time.perf_counter() - started, _peak_megabytes())


def input_paths(snakemake: Any) -> dict[str, list[Path]]:
    """Each named input as a list, however many files it has."""
    return {
        role: list(map(as_given, [paths] if isinstance(paths, str) else paths))
        for role, paths in snakemake.input.items()
    }


def limit_threads(count: int) -> None:
    """Give every library `count` threads. Snakemake's variables miss numba, and whatever was imported ahead."""
    if numba := sys.modules.get("numba"):
        numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
    else:
        os.environ["NUMBA_NUM_THREADS"] = str(count)
    _limit_torch(count)
    threadpool_limits(count)  # last, since starting numba's pool sets OpenMP to every core


def one_thread_each(count: int) -> ThreadPoolExecutor:
    """`count` workers, in which torch and LightGBM start no threads of their own."""
    _limit_torch(1)
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    return ThreadPoolExecutor(count, initializer=threadpool_limits, initargs=(1, "openmp"))


def _limit_torch(count: int) -> None:
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(count)


def _peak_megabytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit // 10**6
