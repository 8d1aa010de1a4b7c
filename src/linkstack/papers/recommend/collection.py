"""The graph as a user speaks of it: by ids, titles and dates."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.dates import start_of
from linkstack.core.read.ids import IdIndex
from linkstack.core.store.files import FilePath, load_record
from linkstack.papers.graph import Graph

LONGEST_TITLE = 70  # in a reason


@dataclass(eq=False)
class Collection:
    """One graph, with what a list says of its papers and authors."""

    graph: Graph
    titles: list[str]  # one for each paper, or none at all
    names: Mapping[str, str] = field(default_factory=dict)  # by the author's id
    retracted: list[int] = field(default_factory=list)
    _indexes: dict[str, IdIndex] = field(default_factory=dict, init=False)

    @classmethod
    def open(cls, graph: Graph, titles: FilePath) -> Self:
        """With what a dataset's titles.json holds."""
        return cls(graph, **load_record(titles))

    def ids(self, side: str) -> pd.Index:
        """The ids of the `author`s or `paper`s, in the order of their numbers."""
        return self._index(side).known

    def find(self, side: str, ids: Iterable[Any]) -> np.ndarray:
        """The number of each `author` or `paper`, and -1 for one that is unknown. 7, 7.0 and "7" are the same id."""
        return self._index(side).find(ids)

    def allowed(self, since: Any, before: Any, titled: bool) -> np.ndarray | None:
        """A mask of the papers that fit these wishes and are not retracted. None stands for all."""
        if since is None and before is None and not titled and not self.retracted:
            return None
        allowed = self._has_title.copy() if titled else np.ones(self.graph.n_papers, bool)
        allowed[self.retracted] = False
        for name, date, holds in (("since", since, np.greater_equal), ("before", before, np.less)):
            if date is not None:
                if not len(self.graph.paper_dates):
                    raise InputError(f"`{name}` needs dates: give the table of papers a column `date` or `year`")
                allowed &= holds(self.graph.dates, start_of(date, f"`{name}`"))
        if not allowed.any():
            asked = [f"{name} {date}" for name, date in (("since", since), ("before", before)) if date is not None]
            raise InputError(f"no paper is left: there is none {' and '.join([*asked, *['with a title'] * titled])}")
        return allowed

    def name_of(self, side: str, number: int) -> str:
        """What a reason calls an author or a paper: a name, a title in quotes, or else the id."""
        if side == "paper" and self.titles and (title := " ".join(self.titles[number].split())):
            return f"“{title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1].rstrip() + '…'}”"
        id = str(getattr(self.graph, f"{side}_ids")[number])
        return self.names.get(id, id) if side == "author" else id

    def _index(self, side: str) -> IdIndex:
        if side not in self._indexes:
            self._indexes[side] = IdIndex(getattr(self.graph, f"{side}_ids"))
        return self._indexes[side]

    @cached_property
    def _has_title(self) -> np.ndarray:
        return np.array([*map(bool, self.titles or [""] * (self.graph.n_papers - 1)), False])
