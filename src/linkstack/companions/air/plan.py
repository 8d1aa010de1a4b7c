"""The files and messages of a run of `air`."""

from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

from linkstack.common.errors import InputError
from linkstack.common.store.files import load_record
from linkstack.companions.air.settings import Files, Settings
from linkstack.workflow.base_plan import BasePlan

MODELS = {"lightgbm": "LightGBM", "gated": "gated DNN", "sequence": "sequence model"}
MEDIAN, BLEND = "21-day median", "blend"
OPTIONAL = ("origins", "stations", "grid", "weather", "forecasts")


class AirPlan(BasePlan[Settings]):
    """The plan of a run of `air`, which reads the stations' readings and any origins, coordinates and weather."""

    target, section = "air", Settings
    demo_module = "linkstack.companions.air.demo"
    demo_files: ClassVar = {role: [name] for role, name in Files()}

    def find_inputs(self) -> dict[str, list[Path]]:
        files = self.settings.files
        optional = {role: self.optional(getattr(files, role), getattr(Files(), role)) for role in OPTIONAL}
        return {"readings": self.needed(files.readings), **optional}

    def forecasts(self, period: str) -> list[str]:
        """List the paths of the models' cached forecasts for a period, `holdout` or `final`."""
        return [f"{self.work}/{period}/{model}.npy" for model in MODELS]

    def check(self) -> None:
        super().check()
        on_grid = self.inputs["weather"] + self.inputs["forecasts"]
        if on_grid and not (self.inputs["grid"] and self.inputs["stations"]):
            raise InputError(
                f"{on_grid[0]} needs the coordinates of its points and of the stations: "
                "config keys air.files.grid and air.files.stations"
            )

    def summary(self, rules: Collection[str]) -> list[str]:
        metrics = load_record(f"{self.results}_metrics.json")
        period = "backtest" if "backtest" in metrics else "holdout"
        blend, median = (metrics[period][name]["smape"] for name in (BLEND, MEDIAN))
        return [
            "",
            f"SMAPE in the {period}: {blend:.4f}, where the {MEDIAN} gives {median:.4f}.",
            *([f"As the KDD Cup scored it: {cup:.4f}."] if (cup := metrics[period][BLEND]["cup_smape"]) else []),
            self.result_line("Forecasts", ".csv"),
            self.result_line("Report", "_report.html"),
        ]
