"""One pair's explanation, as tables and in words."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy.special import expit
from tabulate import tabulate

from linkstack.common.wording import counted

HOW_SCORED = {
    "stacker": "The stacker scored it. The base is the log-odds of a usual pair among those that it learned from.",
    "prefilter": "The prefilter settled it, from the cheap blocks alone. The base is for a pair with average columns.",
    "known link": "It is a training link, so it scores 1 and no model is asked.",
    "fallback": "The holdouts have too few pairs of its kind to learn from, such as those with an unknown id. So a "
    "plain rule scores it, by how common links are for such a pair, and no column counts.",
}


@dataclass(frozen=True)
class Explanation:
    """Why a pair has its score. `base` and the contributions are log-odds, and their sum is the score's.

    Attributes:
        pair: The two ids.
        heading: The pair by its names or titles.
        score: As `Run.score` gives it, and as `raw_score` in `Run.table`.
        test_score: The pair's `score` in the test file's results, where the odds are moved to that file's share of
            links. None if it is no test row.
        scored_by: `stacker`, `prefilter`, `fallback` or `known link`.
        base: The log-odds before any column is seen.
        columns: Each `column` with its `block`, `value` and `contribution`, the largest in size first.
        paths: Each path's `steps`, `weight`, `nodes` by their ids, and the `path` in words.
        path_counts: How many paths there are of 1, 2 and 3 steps.
        notes: What else to know when reading it.
    """

    pair: tuple[Any, Any]
    heading: str
    score: float
    test_score: float | None
    scored_by: str
    base: float
    columns: pd.DataFrame
    paths: pd.DataFrame
    path_counts: dict[int, int]
    notes: list[str]

    @property
    def blocks(self) -> pd.DataFrame:
        """Each `block` with the sum of its columns' `contribution`, the largest in size first."""
        sums = self.columns.groupby("block", as_index=False)["contribution"].sum()
        return sums.sort_values("contribution", key=abs, ascending=False, ignore_index=True)

    @property
    def log_odds(self) -> float:
        """The base and all contributions together. They are infinite for a known link."""
        return self.base + float(self.columns["contribution"].sum())

    def in_words(self, top: int = 10) -> str:
        """What `linkstack explain` prints, with the `top` blocks and columns."""
        lines = [f"{self.heading}: score {self.score:.4g}", HOW_SCORED[self.scored_by]]
        if self.test_score is not None and f"{self.test_score:.4g}" != f"{self.score:.4g}":
            lines.append(
                f"As a test row it has {self.test_score:.4g}, since the odds are moved to that file's share of links."
            )
        if self.scored_by in ("stacker", "prefilter"):
            total = [f"sum, for a score of {expit(self.log_odds):.4g}", f"{self.log_odds:+.3f}"]
            blocks = [["base", f"{self.base:+.3f}"], *_largest(self.blocks, top, "other block"), total]
            columns = self.columns.assign(value=self.columns["value"].map("{:.4g}".format).replace("nan", ""))
            columns = _largest(columns[["column", "value", "contribution"]], top, "other column")
            lines += ["", _table(blocks, ["block", "log-odds"]), "", _table(columns, ["column", "value", "log-odds"])]
        return "\n".join([*lines, "", *self._path_lines(), *[""] * bool(self.notes), *self.notes])

    def __str__(self) -> str:
        return self.in_words()

    def _path_lines(self) -> list[str]:
        counts = [f"{count:,} of {counted(steps, 'step')}" for steps, count in self.path_counts.items() if count]
        if counts:
            heading = f"Paths between them: {', '.join(counts)}. Of each length, those that avoid hubs come first."
        elif len(self.paths):
            heading = f"No path is shorter than this one, of {self.paths['steps'].iloc[0]:,} steps:"
        else:
            heading = "No path joins them." if self.path_counts else "Both ends are the same node."
        return [heading, *(f"  {path}" for path in self.paths["path"])]


def _largest(table: pd.DataFrame, top: int, other: str) -> list[list[str]]:
    """The first rows, and one for all the others, so that what is shown still adds up."""
    rows, rest = table.head(top).to_numpy().tolist(), table["contribution"].iloc[top:]
    rows += [[counted(len(rest), other), *[""] * (table.shape[1] - 2), rest.sum()]] * bool(len(rest))
    return [[*cells, f"{contribution:+.3f}"] for *cells, contribution in rows]


def _table(rows: list[list[str]], header: list[str]) -> str:
    return tabulate(rows, header, disable_numparse=True, colalign=["left", *["right"] * (len(header) - 1)])
