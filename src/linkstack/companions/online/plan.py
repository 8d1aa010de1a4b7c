"""The files and messages of a run of `online`."""

from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

from linkstack.common.store.files import load_record
from linkstack.companions.online.settings import Files, Settings
from linkstack.workflow.base_plan import BasePlan

REPLAYED = {"lightgbm": "LightGBM", "catnn": "CatNN", "gbdt2nn": "GBDT2NN", "deepgbm": "DeepGBM"}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".parquet")


class OnlinePlan(BasePlan[Settings]):
    """The plan of a run of `online`, which reads a training table, any later batches and a test table."""

    target, section = "online", Settings
    demo_module = "linkstack.companions.online.demo"
    demo_files: ClassVar = {"train": ["train.csv"], "batches": ["batches/1.csv"], "test": ["test.csv"]}

    def find_inputs(self) -> dict[str, list[Path]]:
        files = self.settings.files
        batches = self.listed(files.batches, files.batches != Files().batches, TABLE_SUFFIXES)
        return {"train": self.needed(files.train), "test": self.needed(files.test), "batches": batches}

    def summary(self, rules: Collection[str]) -> list[str]:
        found = load_record(f"{self.results}_metrics.json")["replay"]
        trees, network = found["LightGBM"], found["DeepGBM"]
        metric = "auc" if self.settings.task == "binary" else "rmse"
        return [
            "",
            f"Replay {metric.upper()}: DeepGBM {network[f'{metric}_frozen']:.4f} frozen and "
            f"{network[f'{metric}_updated']:.4f} updated; "
            f"LightGBM {trees[f'{metric}_frozen']:.4f} frozen and {trees[f'{metric}_updated']:.4f} refitted.",
            self.result_line("Predictions", ".csv"),
            self.result_line("Report", "_report.html"),
        ]
