"""One data folder's trained models, in the current folder's cache. Snakemake starts only if they are stale."""

import json
import subprocess
import sys
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from linkstack.bibliography.folder import is_imported
from linkstack.core.errors import InputError
from linkstack.core.read.configs import read_yaml
from linkstack.core.store.files import checksum, load_record, save_record
from linkstack.papers.data.files import TEST_ROLES
from linkstack.papers.planning.plan import PapersPlan
from linkstack.papers.recommend.trained import RERANKERS, TrainedLists
from linkstack.papers.snapshots.cache import DATASET

STAMP = "trained.json"
PRESETS = ("fast", "full")  # lists are the same under any, so whichever is trained serves


class Project:
    """A data folder with the current folder's config.yaml, just as `linkstack run` would take them."""

    def __init__(self, data: Path) -> None:
        if not data.is_dir():
            raise InputError(f"{data} is no folder. `linkstack import FILE DATA` makes a data folder from an export.")
        own = Path("config.yaml")
        self.config: dict[str, Any] = (own.exists() and read_yaml(own)) or {}
        if not isinstance(self.config, dict):
            raise InputError(f"{own} must hold keys and their values")
        self.given = {"data": str(data.absolute())} | ({"ids": "text"} if is_imported(data) else {})
        self.plan = PapersPlan({"preset": PRESETS[0]} | self.config | self.given)
        if self.config.get("preset", PRESETS[0]) in PRESETS:
            trained = (name for name in PRESETS if Path(self.plan.cache, name, RERANKERS["authors"]).exists())
            self.given["preset"] = next(trained, self.plan.settings.preset)
        self.work = Path(self.plan.cache, self.given.get("preset", self.plan.settings.preset))

    @cached_property
    def data_mark(self) -> str:
        """It changes whenever an input file does."""
        learned_from = (paths for role, paths in self.plan.inputs.items() if role not in TEST_ROLES)
        return " ".join(checksum(path) for paths in learned_from for path in paths)

    def trained(self, task: str, retrain: bool = False) -> TrainedLists:
        """The models, among them that for one of `RERANKERS`. They are trained first if need be."""
        self.plan.check()
        if retrain or not self._is_current(task):
            print(f"Learning from {self.plan.name}. Later questions will take seconds.", file=sys.stderr, flush=True)
            with TemporaryDirectory() as folder:
                Path(folder, "config.json").write_text(json.dumps(self.given))
                arguments = ["rerankers", "--configfile", f"{folder}/config.json"]
                if code := subprocess.run([sys.executable, "-m", "linkstack", "run", *arguments]).returncode:
                    sys.exit(code)
            self.mark_as_current(self.work)
        return TrainedLists(self.work)

    def runs(self) -> list[Path]:
        """The cache's folder of each run on this data that has a model for lists, whatever its seed and preset."""
        found = (path.parent for name in RERANKERS.values() for path in Path(self.plan.home).glob(f"seed*/*/{name}"))
        return [work for work in sorted(set(found)) if any(map(TrainedLists(work).has, RERANKERS))]

    def mark_as_current(self, work: Path, keep_settings: bool = False) -> None:
        """Note that a run's models serve the data as it is now."""
        earlier = load_record(work / STAMP) if keep_settings and (work / STAMP).exists() else {}
        save_record(work / STAMP, self._stamp(work) | {key: earlier[key] for key in ("settings", "version") if earlier})

    def _is_current(self, task: str) -> bool:
        try:
            return load_record(self.work / STAMP) == self._stamp(self.work) and TrainedLists(self.work).has(task)
        except InputError:
            return False

    def _stamp(self, work: Path) -> dict[str, str]:
        return {
            "inputs": self.data_mark,
            "dataset": load_record(work.parent / DATASET)["fingerprint"],
            "settings": json.dumps([self.config, self.plan.folder_settings], default=str),
            "version": version("linkstack"),
        }
