"""The graph as a user speaks of it: by ids, titles and dates."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.dates import start_of
from linkstack.papers.graph import Graph

LONGEST_TITLE = 70  # in a reason


class Collection:
    """One graph, with its papers' titles. There is one for each paper, or none at all."""

    def __init__(self, graph: Graph, titles: list[str]) -> None:
        self.graph, self.titles = graph, titles
        self._indexes: dict[str, pd.Index] = {}

    def find(self, side: str, ids: Iterable[Any]) -> np.ndarray:
        """The number of each `author` or `paper`, and -1 for one that is unknown. 7, 7.0 and "7" are the same id."""
        known = getattr(self.graph, f"{side}_ids")
        if side not in self._indexes:
            self._indexes[side] = pd.Index(known.astype(str), dtype=object)
        spelled = [str(one).strip() for one in ids]
        # The second spelling is as a spreadsheet or our own CSV files give it back.
        other = [re.sub(r"^(\d+)\.0$" if known.dtype.kind == "i" else "^'(.*)", r"\1", one) for one in spelled]
        first, second = (self._indexes[side].get_indexer(pd.Index(some, dtype=object)) for some in (spelled, other))
        return np.where(first < 0, second, first)

    def allowed(self, since: Any, before: Any, titled: bool) -> np.ndarray | None:
        """A mask of the papers from `since` and earlier than `before`, and with a title. None if nothing is asked."""
        if since is None and before is None and not titled:
            return None
        allowed = self._has_title.copy() if titled else np.ones(self.graph.n_papers, bool)
        for name, date, holds in (("since", since, np.greater_equal), ("before", before, np.less)):
            if date is not None:
                if not len(self.graph.paper_dates):
                    raise InputError(f"`{name}` needs dates: give the table of papers a column `date` or `year`")
                allowed &= holds(self.graph.dates, start_of(date, f"`{name}`"))
        if not allowed.any():
            raise InputError("no paper is left by `since`, `before` and `titled`")
        return allowed

    def name_of(self, side: str, number: int) -> str:
        """What a reason calls an author or a paper: its title in quotes, or else its id."""
        if side == "paper" and self.titles and (title := " ".join(self.titles[number].split())):
            return f"“{title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1].rstrip() + '…'}”"
        return str(getattr(self.graph, f"{side}_ids")[number])

    @cached_property
    def _has_title(self) -> np.ndarray:
        return np.array([*map(bool, self.titles or [""] * (self.graph.n_papers - 1)), False])
