"""What the warm process saves: the demo with the preset `fast`, with it and with LINKSTACK_WARM=off.

    python benchmarks/warm.py NEW_FOLDER

A first, unmeasured run lets numba compile its kernels, which both ways then find in its cache.
"""

import argparse
import ctypes
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd

from linkstack.workflow.jobs.warm import ADDRESS

PR_SET_CHILD_SUBREAPER = 36  # of Linux's prctl


def timed(folder: Path, cores: int, warm: bool) -> dict[str, float]:
    """The seconds of one run from an empty cache. Those of the CPU are for all its processes."""
    folder.mkdir(parents=True)
    command = [sys.executable, "-m", "linkstack", "run", "--cores", str(cores), "--config", "preset=fast"]
    started, spent = time.perf_counter(), _cpu_seconds_of_children()
    subprocess.run(command, cwd=folder, env=os.environ | {ADDRESS: "" if warm else "off"}, check=True)
    wall = time.perf_counter() - started
    return {"wall": wall, "CPU": _cpu_seconds_of_children() - spent}


def _cpu_seconds_of_children() -> float:
    with suppress(ChildProcessError):  # a process counts only once it has been waited for
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()

    # Snakemake does not wait for the warm process. This makes it our child when Snakemake has gone.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    timed(args.folder / "first", args.cores, warm=True)
    table = pd.DataFrame({name: timed(args.folder / name, args.cores, name == "warm") for name in ("warm", "off")})
    table["warm / off"] = table["warm"] / table["off"]
    print(table.round(2).rename_axis("seconds").to_markdown())


if __name__ == "__main__":
    main()
