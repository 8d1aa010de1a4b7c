"""A run's rerankers, opened on the latest data: what they learned from, or what an update has made of that."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.store.files import load_record, save_record
from linkstack.core.workflow.fitting import Fitting
from linkstack.papers.graph import Graph
from linkstack.papers.graph.queries import Queries
from linkstack.papers.recommend.carrying import carried_over
from linkstack.papers.recommend.collection import Collection
from linkstack.papers.recommend.recommender import Recommender
from linkstack.papers.recommend.reranker import Reranker
from linkstack.papers.recommend.settings import Wishes
from linkstack.papers.recommend.table import list_table
from linkstack.papers.snapshots.cache import DATASET, CachedSnapshot

RERANKERS = {"authors": "reranker.json", "readers": "reader_reranker.json", "drafts": "draft_reranker.json"}
TARGETS = {"authors": "recommend", "readers": "suggest", "drafts": "suggest"}
UPDATED = "updated"  # beside the dataset, and laid out like a cache of its own
TITLES = "data/titles.json"
Reopen = Callable[[], tuple[Graph, dict[str, np.ndarray]]]


class ListMaker(NamedTuple):
    """All that makes one kind of list on one graph."""

    collection: Collection
    recommender: Recommender
    reranker: Reranker

    @classmethod
    def on_new_graph(cls, collection: Collection, reranker: Reranker, reopen: Reopen) -> "ListMaker":
        """For a graph that the reranker has not seen. Quick embeddings are fitted again, and trained ones carried over.

        `reopen` gives the graph that it has seen, and the embeddings of that.
        """
        embeddings: dict[str, np.ndarray] = {}
        for name, run in reranker.runs.items():
            fitted = run.checked_fit(collection.graph, Fitting(reranker.seed))
            embeddings |= dict(zip(run.given_by(name), fitted, strict=True))
        if trained := set(reranker.recipe.embeddings) - set(embeddings):
            old, arrays = reopen()
            embeddings |= {name: carried_over(arrays[name], old, collection.graph) for name in trained}
        return cls(collection, Recommender(collection.graph, reranker.recipe, embeddings), reranker)

    def table(self, queries: Queries, wishes: Wishes, owners: pd.Series | None = None) -> pd.DataFrame:
        """A row for each recommendation. With `owners`, the first column says whose it is."""
        named = pd.Series([""], name="for") if owners is None else owners
        table = list_table(self.collection, self.recommender, self.reranker.stacker, queries, named, wishes)
        return table.drop(columns="for") if owners is None else table


class TrainedLists:
    """Opens each of a run's rerankers when it is first asked for. They share one graph."""

    def __init__(self, work: Path, graphs: dict[str, Graph] | None = None) -> None:
        self.work, self._graphs = work, {} if graphs is None else graphs
        self._rerankers: dict[str, Reranker] = {}
        self._makers: dict[str, ListMaker] = {}
        self._updated: Collection | None = None

    def has(self, task: str) -> bool:
        """Whether that one of `RERANKERS` was trained, and on the dataset that the cache holds."""
        return (self.work / RERANKERS[task]).exists() and self.reranker(task).origin.fits(self.work)

    def reranker(self, task: str) -> Reranker:
        """One of `RERANKERS`, as it is stored."""
        if not (path := self.work / RERANKERS[task]).exists():
            raise InputError(f"{self.work} has no {path.name}. Run the target `{TARGETS[task]}` or `model` first.")
        if task not in self._rerankers:
            self._rerankers[task] = Reranker.load(path)
        return self._rerankers[task]

    def on_graph(self, collection: Collection, reranker: Reranker) -> ListMaker:
        """One of this run's rerankers, ready to make lists from a changed graph."""
        return ListMaker.on_new_graph(collection, reranker, partial(reranker.origin.reopen, self.work, self._graphs))

    def maker(self, task: str) -> ListMaker:
        """The same, ready to make lists."""
        if task not in self._makers:
            reranker, cache = self.reranker(task), self.work.parent
            if _is_updated(cache):
                reranker.origin.check(self.work)
                updated = cache / UPDATED
                self._updated = self._updated or Collection.open(
                    CachedSnapshot.of_files(updated).load(), updated / TITLES
                )
                self._makers[task] = self.on_graph(self._updated, reranker)
            else:
                graph, embeddings = reranker.origin.reopen(self.work, self._graphs)
                recommender = Recommender(graph, reranker.recipe, embeddings)
                self._makers[task] = ListMaker(Collection.open(graph, cache / TITLES), recommender, reranker)
        return self._makers[task]


def mark_as_updated(cache: Path) -> None:
    """Note that the dataset in `UPDATED` follows the one in the cache. Once that is rebuilt, it counts no longer."""
    save_record(cache / UPDATED / "update.json", {"follows": load_record(cache / DATASET)["fingerprint"]})


def _is_updated(cache: Path) -> bool:
    note = cache / UPDATED / "update.json"
    return note.exists() and load_record(note)["follows"] == load_record(cache / DATASET)["fingerprint"]
