"""Run the workflow from an empty cache, and measure it."""

import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil

ROOT = Path(__file__).resolve().parent.parent


class Measured(NamedTuple):
    seconds: float
    peak_mb: int  # of all processes together
    cache_mb: int
    rules: pd.DataFrame  # jobs, their summed seconds and their largest peak, by rule


def measure(data: Path, preset: str, folder: Path, cores: int) -> Measured:
    folder.mkdir(parents=True)  # an existing one would hold a cache
    command = [sys.executable, "-m", "snakemake", "--cores", str(cores), "--directory", str(folder.resolve())]
    command += ["submission", "--config", f"data={data.resolve()}", f"preset={preset}"]
    started, peak = time.perf_counter(), 0
    with (folder / "snakemake.log").open("w") as log:
        run = psutil.Popen(command, cwd=ROOT, stdout=log, stderr=subprocess.STDOUT)
        while run.poll() is None:
            peak = max(peak, _resident_bytes(run))
            time.sleep(0.25)
    seconds = time.perf_counter() - started
    if run.returncode:
        sys.exit(f"the run failed: see {log.name}")
    cache = sum(file.stat().st_size for file in (folder / "cached_scores").rglob("*.*"))
    return Measured(seconds, peak // 10**6, cache // 10**6, _by_rule(folder))


def _resident_bytes(root: psutil.Process) -> int:
    try:
        return sum(process.memory_info().rss for process in [root, *root.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


def _by_rule(folder: Path) -> pd.DataFrame:
    """Time from Snakemake's benchmark files, which includes start-up. Memory from each job's own last log line."""
    jobs = []
    for benchmark in folder.glob("cached_scores/**/logs/**/*.tsv"):
        name = benchmark.with_suffix("").as_posix().rpartition("/logs/")[2]
        peak = re.findall(r"peak memory (\d+) MB", benchmark.with_suffix(".log").read_text())[-1]
        rule = re.sub(
            r"_(val|test)$|_seed\d+_dim\d+$|(?<=split)/.*|(?<=walks)/.*|(?<=block/walk)_(?!agreement).*", "", name
        )
        jobs.append({"rule": rule, "seconds": pd.read_csv(benchmark, sep="\t")["s"][0], "peak_mb": int(peak)})
    rules = (
        pd.DataFrame(jobs)
        .groupby("rule")
        .agg(jobs=("rule", "size"), seconds=("seconds", "sum"), peak_mb=("peak_mb", "max"))
    )
    return rules.sort_values("seconds", ascending=False).round()
