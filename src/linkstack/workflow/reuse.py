"""Start a new preset, or a new `name`, from the embeddings and columns of a finished run.

The new run gets that run's files as hard links, and Snakemake's records of how they were made. It is then as if its own
config had changed, so Snakemake reruns just the jobs whose settings, inputs or code differ. A job replaces its files
and never writes into them, so neither run can change the other's.
"""

import json
import shutil
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from linkstack.common.errors import InputError
from linkstack.common.store.files import atomic_write, link_or_copy, load_record
from linkstack.workflow.finished import FinishedRun, differing_keys, dotted, finished_runs
from linkstack.workflow.plan import Plan

SNAKEMAKE = Path(".snakemake")
LONGEST_NAME = 255  # of a file
DECIDE_ALL_COLUMNS = ("graph", "files", "relations", "target", "text", "split", "cascade.non_links")


def reuse_stage1(plan: Plan) -> list[str]:
    """Do so if the plan has no cache of its own yet, and return a line that says so."""
    if Path(plan.work).exists() or any(SNAKEMAKE.glob("locks/*")):  # a run under way may be replacing the files
        return []
    with suppress(OSError, InputError):  # the jobs then compute what is missing, or name the fault
        for run in _most_alike_first(plan):
            if _start_from(run, plan):
                return [f"Starting from the cache of {run.label}. Only what differs from that run is computed."]
    return []


def _start_from(run: FinishedRun, plan: Plan) -> bool:
    home, settings, is_other_name = f"cached_scores/{run.name}", run.metrics["settings"], run.name != plan.name
    cache = Path(home, f"seed{settings['seed']}")
    work = cache / settings["preset"]
    if not (files := _stage1_files(work, plan)) or (is_other_name and not _can_share_data(cache, plan)):
        return False
    if is_other_name:
        files += _shared_files(cache) + [*Path(home).glob("generated/*")] * plan.is_demo
    is_taken = _take_over(files, {f"{work}/": f"{plan.work}/", f"{home}/": f"{plan.home}/"})
    if is_taken and is_other_name:  # the logs have the warnings about the data, which every run repeats
        shutil.copytree(cache / "logs", Path(plan.cache, "logs"), dirs_exist_ok=True)
    return is_taken


def _most_alike_first(plan: Plan) -> list[FinishedRun]:
    """The runs with the same holdouts. Stackers' settings do not count, and the plan's own name wins a tie."""
    ours, ranked = dotted(plan.scoring_settings()), []
    later = {"preset", "metric", "tuned", "stacker", "skipped_by", *plan.pipeline.stackers}
    for run in reversed(finished_runs(Path())):
        keys = [key for key in differing_keys([ours, run.settings]) if key.partition(".")[0] not in later]
        if run.is_current and not any(key.startswith(("seed", *DECIDE_ALL_COLUMNS)) for key in keys):
            lacking = set(plan.pipeline.blocks) - set(run.metrics["blocks"])
            ranked.append(((len(lacking), len(keys), run.name != plan.name), run))
    return [run for _, run in sorted(ranked, key=lambda each: each[0])]


def _stage1_files(work: Path, plan: Plan) -> list[Path]:
    columns = [path for path in work.glob("columns/*/[!.]*") if path.stem in plan.pipeline.blocks]
    return [*columns, *work.glob("embeddings/*/[!.]*"), *work.glob("cascade/**/[!.]*.*")] if columns else []


def _can_share_data(cache: Path, plan: Plan) -> bool:
    """Whether that cache is of the plan's data folder, and the plan has no dataset yet."""
    source = cache / "data/source.json"
    if Path(plan.cache).exists() or not source.exists():
        return False
    folder = Path(load_record(source)["folder"])
    if plan.is_demo:
        return folder.match("cached_scores/*/generated") and not plan.folder.exists()
    return folder.resolve() == plan.folder.resolve()


def _shared_files(cache: Path) -> list[Path]:
    """The dataset, the training graphs and the lists of pairs."""
    paths = (path for pattern in ("[!.]*", "data/[!.]*", "snapshots/*/[!.]*") for path in cache.glob(pattern))
    return list(filter(Path.is_file, paths))


def _take_over(files: list[Path], moves: Mapping[str, str]) -> bool:
    """All or none: without a file's record, Snakemake would never notice that it was made with other settings."""

    def moved(text: str) -> str:
        old = next((old for old in moves if old in text), None)
        return text.replace(old, moves[old]) if old else text

    try:
        records: dict[Path, Any] = {file: json.loads(_record("metadata", file).read_bytes()) for file in files}
    except (OSError, ValueError):
        return False
    if any(_record("incomplete", file).exists() for file in files):
        return False
    # Oldest first, so that a kill leaves no file without those that it was made from.
    for file in sorted(files, key=lambda file: file.stat().st_mtime_ns):
        new, record = Path(moved(file.as_posix())), records[file]
        record |= {part: sorted(map(moved, record[part])) for part in ("input", "params", "log")}
        with atomic_write(_record("metadata", new)) as written:
            written.write(json.dumps(record).encode())
        new.parent.mkdir(parents=True, exist_ok=True)
        link_or_copy(file, new)
    return True


def _record(kind: str, file: Path) -> Path:
    """Where Snakemake keeps what it knows of an output."""
    name, size = urlsafe_b64encode(file.as_posix().encode()).decode(), LONGEST_NAME - 1
    *folders, last = (name[start : start + size] for start in range(0, len(name), size))
    return Path(SNAKEMAKE, kind, *(f"@{folder}" for folder in folders), last)
