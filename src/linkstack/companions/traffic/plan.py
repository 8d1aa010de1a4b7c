"""The files and messages of a run of `traffic`."""

import re
from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import ClassVar

from linkstack.common.errors import InputError
from linkstack.common.store.files import load_record
from linkstack.companions.traffic.settings import Files, Settings
from linkstack.workflow.base_plan import BasePlan

MODELS = {"lightgbm": "LightGBM", "network": "network"}
# By name, so that the trees' job does not import torch.
MODULES = {"lightgbm": "linkstack.companions.traffic.trees", "network": "linkstack.companions.traffic.neural"}
TEST_NAME = "YYYYMMDD_testdata.txt"


def day_of(path: Path) -> date:
    """Read the date that a file's name starts with, as YYYYMMDD, or raise an `InputError`."""
    try:
        return date.fromisoformat(path.name[:8])
    except ValueError:
        raise InputError(f"{path}: the name must start with the file's date, as YYYYMMDD") from None


class TrafficPlan(BasePlan[Settings]):
    """The plan of a run of `traffic`, which reads the roads, a file for each training day and one for the test day."""

    target, section = "traffic", Settings
    demo_module = "linkstack.companions.traffic.demo"
    demo_files: ClassVar = {
        "attributes": [Files().attributes],
        "topology": [Files().topology],
        "days": ["traffic/20240108.txt", "traffic/20240109.txt"],
        "test": ["20240110_testdata.txt"],
    }

    def find_inputs(self) -> dict[str, list[Path]]:
        files = self.settings.files
        tests = [path for path in self.listed(".", False, (".txt", ".gz")) if re.match(r"\d+_testdata\.", path.name)]
        return {
            "attributes": self.needed(files.attributes),
            "topology": self.needed(files.topology),
            "days": self.listed(files.days, True, (".txt", ".gz")),
            "test": self.needed(files.test) if files.test else tests or [self.folder / TEST_NAME],
        }

    @property
    def days(self) -> dict[str, Path]:
        """Each day's file by its date, in order. The last is the test day."""
        return {path.name[:8]: path for path in self.inputs["days"] + self.inputs["test"]}

    def checked_file(self, day: str) -> Path:
        """Return the file of a day, given as YYYYMMDD, once all the inputs have passed `check`."""
        self.check()
        return self.days[day]

    def described(self, days: list[str]) -> list[str]:
        """List the paths of each day's cached dataset and then its features, in one flat list."""
        return [f"{self.work}/days/{day}/{name}" for day in days for name in ("dataset.json", "features.npy")]

    def check(self) -> None:
        super().check()
        test, *others = self.inputs["test"]
        if others:
            raise InputError(f"{test} and {others[0]} are both test files. Name one in config key traffic.files.test.")
        for path in self.inputs["days"]:
            if day_of(path) >= day_of(test):
                raise InputError(f"{path} is not from before {test}, so a forecast may not learn from it")
            if path != (twin := self.days[path.name[:8]]):
                raise InputError(f"{path} and {twin} are for the same day")

    def summary(self, rules: Collection[str]) -> list[str]:
        metrics = load_record(f"{self.results}_metrics.json")
        found, unlabelled = metrics["out_of_fold"], metrics["unlabelled_rows"]
        return [
            "",
            *([f"Training rows with label 0, which are left out: {unlabelled:,}."] if unlabelled else []),
            f"Out-of-fold weighted F1: {found['blend']['weighted_f1']:.4f}, "
            f"where the current status gives {found['current status']['weighted_f1']:.4f}.",
            self.result_line("Predictions", ".csv"),
            self.result_line("Report", "_report.html"),
        ]
