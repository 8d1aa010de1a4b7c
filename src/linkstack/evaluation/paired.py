"""Whether one set of scores is better than another, on the same labelled pairs."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.metrics import log_loss
from linkstack.evaluation.compare.figures import Figure, pair_figures
from linkstack.evaluation.compare.statistics import summarise
from linkstack.scoring.measures import title_of


class Judged(NamedTuple):
    """Labelled pairs. An author's pairs vary together, and are ranked among each other within one list."""

    ends: np.ndarray  # a row for each pair: its author, or with one kind of node both its ends
    lists: np.ndarray  # from 0, such as the holdouts' numbers
    labels: np.ndarray

    def only(self, rows: np.ndarray) -> "Judged":
        """Those that `rows` picks."""
        return Judged(*(part[rows] for part in self))

    @property
    def can_judge(self) -> bool:
        """Whether there are links, non-links and more than one author."""
        return len(np.unique(self.labels)) == 2 and len(np.unique(self.ends)) > 1

    @property
    def ends_in_lists(self) -> np.ndarray:
        """`ends`, with another number for a node in each list."""
        return self.ends.astype(np.int64) * (self.lists.max() + 1) + self.lists[:, None]

    def figure(self, metric: str, scores: np.ndarray) -> Figure:
        """The metric, and how much each author moves it."""
        if metric == "log_loss":
            value, losses = (
                log_loss(self.labels, scores),
                -np.log(np.where(self.labels, scores, 1 - scores).clip(1e-15)),
            )
            owners, influence = self.ends.ravel(), ((losses - value) / len(scores)).repeat(self.ends.shape[1])
        else:
            value, in_lists, influence = pair_figures(self.ends_in_lists, self.labels, scores, metric)[title_of(metric)]
            owners = in_lists // (self.lists.max() + 1)
        authors = np.unique(self.ends)
        return Figure(value, authors, np.bincount(np.searchsorted(authors, owners), influence, len(authors)))


class Difference(NamedTuple):
    """Two figures, the 95% interval of the second minus the first, and the p-value of a paired t-test."""

    first: float
    second: float
    low: float
    high: float
    p: float

    @classmethod
    def of(cls, metric: str, judged: Judged, first: np.ndarray, second: np.ndarray) -> "Difference":
        """From two scores for each pair."""
        one, other = (judged.figure(metric, scores) for scores in (first, second))
        change = Figure(other.value - one.value, one.authors, other.influence - one.influence)
        nothing = Figure(0, one.authors, np.zeros(len(one.authors)))
        found = summarise({"change": [change], "nothing": [nothing]})
        low, high = found.loc["change", ["low", "high"]]
        return cls(one.value, other.value, float(low), float(high), float(found["p"].max()))

    def in_words(self) -> str:
        """The difference, with its interval."""
        return f"{self.second - self.first:+.5f} (95% interval {self.low:+.5f} to {self.high:+.5f})"


def sign_of(metric: str) -> int:
    """1 if a higher figure is better, and -1 if a lower one is."""
    return -1 if metric == "log_loss" else 1


class SharedPairs(NamedTuple):
    """The pairs of one judge that two runs both scored."""

    judged: Judged
    scores: tuple[np.ndarray, np.ndarray]
    lists: tuple[int, int, int]  # how many they share, and how many each run has


def shared_pairs(first: Path, second: Path, has_one_kind: bool) -> dict[str, SharedPairs]:
    """By judge, for those that either run has. The paths are how the runs' results start."""
    tables, found = [_judged_pairs(results) for results in (first, second)], {}
    for judge in dict.fromkeys(judge for table in tables for judge in table["judge"].unique()):
        own = [table[table["judge"] == judge] for table in tables]
        shared = sorted(set(own[0]["list"].unique()) & set(own[1]["list"].unique()))
        lists = [pd.Index(shared, dtype=object).get_indexer(table["list"].astype(object)) for table in own]
        rows = [np.flatnonzero(number >= 0)[np.argsort(number[number >= 0], kind="stable")] for number in lists]
        one, other = (table.iloc[kept] for table, kept in zip(own, rows, strict=True))
        ends = one[["author", "paper"] if has_one_kind else ["author"]].to_numpy()
        judged = Judged(ends, lists[0][rows[0]], one["label"].to_numpy())
        counts = len(shared), own[0]["list"].nunique(), own[1]["list"].nunique()
        found[judge] = SharedPairs(judged, (one["score"].to_numpy(), other["score"].to_numpy()), counts)
    return found


def _judged_pairs(results: Path) -> pd.DataFrame:
    path = Path(f"{results}_judged.parquet")
    try:
        return pd.read_parquet(path, read_dictionary=["judge", "list"])
    except (OSError, ValueError):
        raise InputError(
            f"{path} is missing or damaged, so that run's pairs are not known. Delete it if it is there, and run the "
            "target `submission` again with that run's settings."
        ) from None
