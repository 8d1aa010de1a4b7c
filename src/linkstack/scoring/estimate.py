"""What a run expects of its test rows, as it is stored for the decision and the messages."""

from collections.abc import Collection
from typing import Any, NamedTuple, Self

import numpy as np

from linkstack.common.store.files import FilePath, load_record

Ratio = float | str
HALF, NEAR = 0.5, 0.05  # the usual ratio, and how far from a ratio the estimated share may lie
AS_GOOD, SLIGHT = 0.003, 0.03  # in expected F1, and in the ratio


class Estimate(NamedTuple):
    """The share of links, and the F1 that each cutoff is expected to reach."""

    share: float
    known_share: float  # of the rows, which are training links
    best: float  # the ratio with the highest expected F1
    f1_by_ratio: list[float]  # at even steps from 0 to 1
    expected: dict[str, Any] = {}  # noqa: RUF012  as in the metrics

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read an estimate.json."""
        return cls(**load_record(path))

    @property
    def default(self) -> Ratio:
        """The plainest ratio that is about as good as the best: a half, or else `auto`, or else `best`."""
        best = self.f1_at("best")
        # Lists are often made with a half, so it may cost more where a slight error could explain the best cutoff.
        slack = 2 * AS_GOOD if abs(self.best - HALF) <= SLIGHT else AS_GOOD
        if abs(self.share - HALF) <= NEAR and self.f1_at(HALF) >= best - slack:
            return HALF
        return "auto" if self.f1_at("auto") >= best - AS_GOOD else "best"

    def share_for(self, ratio: Ratio) -> float:
        """The share of the rows that a number, `auto` or `best` labels."""
        return {"auto": self.share, "best": self.best}[ratio] if isinstance(ratio, str) else ratio

    def f1_at(self, ratio: Ratio) -> float:
        """The F1 that is expected of a number, `auto` or `best`."""
        return float(np.interp(self.share_for(ratio), np.linspace(0, 1, len(self.f1_by_ratio)), self.f1_by_ratio))

    def f1_of_each(self, ratios: Collection[Ratio] | None, results: str) -> dict[Ratio, float]:
        """The same for the config's `ratios`, in a run whose outputs start with `results`."""
        return {
            ratio: self.f1_at(load_record(f"{results}_threshold.json")["ratio"] if ratio == "threshold" else ratio)
            for ratio in ratios or [self.default]
        }


def submission_path(results: str, ratio: Ratio) -> str:
    """The file of one of `ratios`."""
    return f"{results}_{ratio}.csv" if isinstance(ratio, str) else f"{results}_r{ratio:.6f}.csv"
