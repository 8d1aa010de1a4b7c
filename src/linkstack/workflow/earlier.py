"""Keep the results that a run replaces or outdates in `earlier/`, so that none is lost or passes for a fresh one."""

import filecmp
import re
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from linkstack.common.errors import InputError
from linkstack.common.store.files import checksum, link_or_copy, load_record, save_record
from linkstack.workflow.plan import Plan


class EarlierResults:
    """Made before a run's first job, it sets the preset's results aside. `settle` then keeps those that changed."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._results = plan, Path(plan.results)
        self._ledger, self._made_from = Path(plan.work, "logs/results.json"), dict[str, list[str]]()
        if not (results := self._present()):
            self._kept = {}
            return
        # Dates alone would outdate a result whose sources were only rebuilt as they were.
        with suppress(InputError):
            self._made_from = load_record(self._ledger)
        self._made_from |= {file.name: _checksums(own) for file, own in results.items() if not _is_older(file, own)}
        save_record(self._ledger, self._made_from)
        made = datetime.fromtimestamp(max(file.stat().st_mtime for file in results))
        folder = self._results.parent / "earlier" / f"{self._results.name}_{made:%Y-%m-%d_%H%M%S}"
        folder.mkdir(parents=True, exist_ok=True)
        self._kept = {file: folder / file.name for file in results}
        for file, kept in self._kept.items():
            if not kept.exists():
                link_or_copy(file, kept)

    def settle(self) -> list[str]:
        """Remove what is outdated, and return a line that says where the earlier results are, if any differ."""
        for file, sources in self._present().items():
            is_outdated = _is_older(file, sources) and self._made_from.get(file.name) != _checksums(sources)
            if is_outdated and file in self._kept and _is_same(file, self._kept[file]):
                file.unlink()
        for folder in self._results.parent.glob("earlier/*"):
            if re.fullmatch(rf"{re.escape(self._results.name)}_[\d-]{{10}}_\d{{6}}", folder.name):
                self._tidy(folder, is_new=any(kept.parent == folder for kept in self._kept.values()))
        with suppress(OSError):  # which it is unless it is empty
            (self._results.parent / "earlier").rmdir()
        if not (kept := [path for path in self._kept.values() if path.exists()]):
            return []
        gone = ", ".join(file.name for file in self._kept if not file.exists())
        return [f"The earlier results are in {kept[0].parent.absolute()}." + (gone and f" Not made again: {gone}.")]

    def after_failure(self) -> list[str]:
        """`settle`, and a line about any results that this run has not touched."""
        untouched = any(kept.exists() and _is_same(file, kept) for file, kept in self._kept.items())
        older = f"The results that remain in {self._results.parent.absolute()} are those of an earlier run."
        return [*self.settle(), *[older] * untouched]

    def _tidy(self, folder: Path, is_new: bool) -> None:
        """A folder is worth keeping for a table that has changed, or a file that is gone. It stays a run to compare."""
        beside = {kept: self._results.parent / kept.name for kept in folder.iterdir()}
        differing = [kept for kept, file in beside.items() if not _is_same(file, kept)]
        if not any(kept.suffix in (".csv", ".parquet") or not beside[kept].exists() for kept in differing):
            shutil.rmtree(folder)
        elif is_new:
            of_run = (folder / f"{self._results.name}_{ending}" for ending in ("metrics.json", "judged.parquet"))
            for kept in beside.keys() - {*differing, *of_run}:
                kept.unlink()

    def _present(self) -> dict[Path, list[Path]]:
        """The preset's results, each with the records and sidecars of what it is made from."""
        plan, stacker = self._plan, self._plan.pipeline.stacker
        data, test = f"{plan.cache}/data/dataset.json", f"{plan.cache}/test_rows.json"
        model = [data, f"{plan.work}/scorer.json", *(f"{plan.work}/stackers/{name}.json" for name in stacker.members)]
        scores, probabilities = [*model, test, f"{plan.results}_scores.json"], f"{plan.work}/probabilities.json"
        validation = [data, f"{plan.work}/stackers/{stacker.name}_oof.json"]
        ensemble = f"{plan.work}/embeddings/{plan.splits.test}/lightgcn_ensemble.json"
        made_from = {
            r"scores\.(npy|json)": [*model, test],
            r"threshold\.(csv|json)": [*scores, *validation],
            r"(r[01]\.\d{6}|auto|best|scores|submission)\.csv|auto\.json": [*scores, probabilities],
            r"lightgcn_r[01]\.\d{6}\.csv": [data, test, ensemble],
            r"metrics\.json|judged\.parquet": [*validation, probabilities],
            r"table_test\.parquet": [*scores, probabilities],
            r"(ablation|stage1)\.csv|table_validation\.parquet|tuning\.json": validation,
            r"report\.html": [*validation, f"{plan.results}_metrics.json"],
        }
        return {
            file: [path for path in map(Path, sources) if path.exists()]
            for file in sorted(self._results.parent.glob("*"))
            for ending, sources in made_from.items()
            if re.fullmatch(f"{re.escape(self._results.name)}_(?:{ending})", file.name)
        }


def _checksums(sources: list[Path]) -> list[str]:
    return list(map(checksum, sources))


def _is_older(file: Path, sources: list[Path]) -> bool:
    return any(source.stat().st_mtime_ns > file.stat().st_mtime_ns for source in sources)


def _is_same(file: Path, kept: Path) -> bool:
    return file.exists() and (file.samefile(kept) or filecmp.cmp(file, kept, shallow=False))
