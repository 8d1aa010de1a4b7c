"""What each rule of a run cost, from Snakemake's benchmark files and the jobs' logs."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

# What tells apart the jobs of one rule, unless it names a block or a model.
JOB_SUFFIX = r"_(val|test)$|_seed\d+_dim\d+$|/(seed\d|mask\d|past\d|\d|auto|threshold).*|(?<=/walk)_(?!agreement).*"


def cost_by_rule(log_folders: Iterable[Path]) -> pd.DataFrame:
    """Jobs, their summed seconds with start-up, and the most memory that one was seen to hold, slowest rule first."""
    jobs = []
    for folder in log_folders:
        for path in sorted(folder.rglob("*.tsv")):
            name, benchmark = path.relative_to(folder).with_suffix("").as_posix(), pd.read_csv(path, sep="\t")
            rule = re.sub(JOB_SUFFIX, "", name) if "/" in name else name
            mebibytes = pd.to_numeric(benchmark["max_rss"], errors="coerce").fillna(0)[0]  # a short job has no sample
            log = path.with_suffix(".log")
            logged = re.findall(r"peak memory (\d+) MB", log.read_text(errors="replace") if log.exists() else "")
            jobs.append((rule, benchmark["s"][0], max([round(mebibytes * 2**20 / 10**6), *map(int, logged)])))
    rules = pd.DataFrame(jobs, columns=["rule", "seconds", "peak_mb"]).groupby("rule")
    costs = rules.agg(jobs=("rule", "size"), seconds=("seconds", "sum"), peak_mb=("peak_mb", "max"))
    return costs.sort_values("seconds", ascending=False).round(1)
