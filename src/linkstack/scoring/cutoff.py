"""The cutoff: which share of the test rows to label 1, and the submission that results.

`f1_curve` gives the F1 to expect of each share, `Estimate.default` chooses a share unless the config's `ratios` does,
and `decide` labels the rows. `by_threshold` is the one alternative, which cuts at a score.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from linkstack.common.metrics import best_f1
from linkstack.common.store.files import FilePath, atomic_write, load_record

if TYPE_CHECKING:
    from linkstack.scoring.validation import Validation

Ratio = float | str
HALF, NEAR = 0.5, 0.05  # the usual ratio, and how far from a ratio the estimated share may lie
AS_GOOD, SLIGHT = 0.003, 0.03  # in expected F1, and in the ratio
CURVE_STEPS = 2000


def decide(scores: np.ndarray, known: np.ndarray, ratio: float) -> np.ndarray:
    """Label the best-scoring share of the test rows, and every row that is a `known` training link.

    Of two equal scores, the earlier row wins.
    """
    if not (count := round(ratio * len(scores))):
        return known.copy()
    lowest = np.partition(scores, -count)[-count]
    chosen = scores > lowest
    chosen[np.flatnonzero(scores == lowest)[: count - chosen.sum()]] = True
    return chosen | known


def f1_curve(scores: np.ndarray, known: np.ndarray, chances: np.ndarray) -> tuple[float, list[float]]:
    """The best ratio, and the expected F1 at even steps of the ratio, given each row's chance of being a link."""
    links_found = np.cumsum(chances[np.lexsort([-scores, ~known])])
    labelled, least = np.arange(1, len(scores) + 1), max(known.sum(), 1)  # training links are always labelled
    f1 = (2 * links_found / (labelled + links_found[-1]))[least - 1 :]
    ratios = labelled[least - 1 :] / len(scores)
    steps = np.interp(np.linspace(0, 1, CURVE_STEPS + 1), ratios, f1)
    return float(ratios[f1.argmax()]), steps.round(6).tolist()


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
        # Test files are often half links, so a half may fall further short if the best ratio is near it.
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


def by_threshold(
    scores: np.ndarray, known: np.ndarray, validation: "Validation", out_of_fold: np.ndarray
) -> tuple[np.ndarray, dict[str, float]]:
    """The test rows that reach validation's best threshold or are training links, and how far their share drifts."""
    threshold = best_f1(validation.labels, out_of_fold).threshold
    predicted = (scores >= threshold) | known
    expected, found = float(((out_of_fold >= threshold) | validation.known).mean()), float(predicted.mean())
    return predicted, {"threshold": threshold, "validation_share": expected, "ratio": found, "drift": found - expected}


def write_submission(path: FilePath, predicted: np.ndarray) -> None:
    """Write the competition's CSV file: each test row's index, and its label."""
    from pyarrow import csv, table  # slow to import, and every run plans with this module

    rows = table({"Index": np.arange(len(predicted)), "Predicted": predicted.astype(np.int8)})
    with atomic_write(path) as file:
        file.write(b"Index,Predicted\n")  # pyarrow would quote the names
        csv.write_csv(rows, file, csv.WriteOptions(include_header=False))


def submission_path(results: str, ratio: Ratio) -> str:
    """The file of one of `ratios`."""
    return f"{results}_{ratio}.csv" if isinstance(ratio, str) else f"{results}_r{ratio:.6f}.csv"
