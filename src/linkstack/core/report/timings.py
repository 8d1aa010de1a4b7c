"""What each rule of a run cost, from the jobs' benchmark files and logs."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

# What tells apart the jobs of one rule, unless it names a block or a model.
JOB_SUFFIX = r"_(val|test)$|_seed\d+_dim\d+$|/(seed\d|mask\d|past\d|\d|auto|threshold).*|(?<=/walk)_(?!agreement).*"


def cost_by_rule(log_folders: Iterable[Path]) -> pd.DataFrame:
    """Jobs, their summed seconds with start-up, and their largest peak memory, slowest rule first."""
    jobs = []
    for folder in log_folders:
        for benchmark in sorted(folder.rglob("*.tsv")):
            name, log = benchmark.relative_to(folder).with_suffix("").as_posix(), benchmark.with_suffix(".log")
            if log.exists() and (peaks := re.findall(r"peak memory (\d+) MB", log.read_text(encoding="utf-8"))):
                rule = re.sub(JOB_SUFFIX, "", name) if "/" in name else name
                jobs.append((rule, pd.read_csv(benchmark, sep="\t")["s"][0], int(peaks[-1])))
    rules = pd.DataFrame(jobs, columns=["rule", "seconds", "peak_mb"]).groupby("rule")
    costs = rules.agg(jobs=("rule", "size"), seconds=("seconds", "sum"), peak_mb=("peak_mb", "max"))
    return costs.sort_values("seconds", ascending=False).round(1)
