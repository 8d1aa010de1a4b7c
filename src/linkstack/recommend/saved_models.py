"""A folder's rerankers, opened on the data that they learned from, or on what an update has made of that."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.common.settings import TextSettings
from linkstack.common.store.files import load_record
from linkstack.graph import Graph
from linkstack.recommend.built_in import BuiltInModel
from linkstack.recommend.corpus import Corpus
from linkstack.recommend.fold_in import folded_in
from linkstack.recommend.query import Task
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.rerank.two_stage import TwoStageModel
from linkstack.split.cache import CachedSplit
from linkstack.stackers.interface import Fitted

RERANKERS: dict[Task, str] = {
    "authors": "reranker.json",
    "readers": "reader_reranker.json",
    "drafts": "draft_reranker.json",
}


class SavedModels:
    """Opens each task's model when it is first asked for. They share one graph."""

    finds_interests = False  # so that a list stays the one that the run measured

    def __init__(self, work: Path, updated: Path | None = None, in_a_run: bool = True) -> None:
        """`work` holds the rerankers. They serve the data that they learned from, or else the dataset in `updated`."""
        self.work, self._updated, self._in_a_run = work, updated, in_a_run
        self.graphs: dict[str, Graph] = {}  # those that were learned from, by fingerprint
        self._rerankers: dict[Task, Reranker] = {}
        self._models: dict[Task, TwoStageModel] = {}
        self._learned_from: dict[Task, tuple[Graph, dict[str, np.ndarray]]] = {}
        self._corpus: Corpus | None = None

    def has(self, task: Task) -> bool:
        """Whether the task's reranker was trained."""
        return task in self._rerankers or (self.work / RERANKERS[task]).exists()

    def reranker(self, task: Task) -> Reranker:
        """The task's reranker, as it is stored."""
        if not self.has(task):
            target = "recommend" if task == "authors" else "suggest"
            raise InputError(f"{self.work} has no {RERANKERS[task]}. Run the target `{target}` or `model` first.")
        if task not in self._rerankers:
            self._rerankers[task] = Reranker.load(self.work / RERANKERS[task], self._in_a_run)
        return self._rerankers[task]

    def stacker(self, task: Task) -> Fitted:
        """What orders the task's candidates."""
        return self.reranker(task).stacker

    def encoder(self, task: Task) -> TextSettings | None:
        """The sentence model that made the papers' vectors, if one did."""
        return self.reranker(task).encoder

    def corpus(self, task: Task) -> Corpus:
        """The data that lists are made from, if the task's reranker can serve it."""
        trained_graph, _ = self._reopen(task)
        if self._corpus is None:
            graph = CachedSplit.of_files(self._updated).load() if self._updated else trained_graph
            self._corpus = Corpus(graph, **load_record((self._updated or self.work.parent) / "data/titles.json"))
        return self._corpus

    def model(self, task: Task) -> TwoStageModel:
        """The task's retrievers and blocks, on that data."""
        if task not in self._models:
            graph, config = self.corpus(task).graph, self.reranker(task).config
            if self._updated:
                self._models[task] = self.on_graph(task, graph)
            else:
                self._models[task] = TwoStageModel(
                    graph, config, self._reopen(task)[1], self.corpus(task).first_versions
                )
        return self._models[task]

    def on_graph(self, task: Task, graph: Graph) -> TwoStageModel:
        """The same on a new graph. Quick embeddings are fitted again, and trained ones carried over."""
        reranker, (old, arrays) = self.reranker(task), self._reopen(task)
        embeddings: dict[str, np.ndarray] = {}
        for name, run in reranker.runs.items():
            embeddings |= dict(zip(run.given_by(name), run.checked_fit(graph, Fitting(reranker.seed)), strict=True))
        trained = set(reranker.config.embeddings) - set(embeddings)
        embeddings |= {name: folded_in(arrays[name], old, graph) for name in trained}
        return TwoStageModel(graph, reranker.config, embeddings, self.corpus(task).first_versions)

    def open_all(self) -> None:
        """Open every file that a list may need, so that a later change to the folder does no harm."""
        for task in RERANKERS:
            for graph in (self._reopen(task)[0], self.corpus(task).graph):
                _ = graph.author_ids, graph.paper_ids, graph.load_vectors(), graph.load_words()

    def _reopen(self, task: Task) -> tuple[Graph, dict[str, np.ndarray]]:
        if task not in self._learned_from:
            self._learned_from[task] = self.reranker(task).origin.reopen(self.work, self.graphs)
        return self._learned_from[task]


class MixedModels(BuiltInModel):
    """Trained models for some `tasks`, and the built-in one for the others."""

    def __init__(self, built_in: BuiltInModel, trained: SavedModels, tasks: Collection[Task]) -> None:
        self._of: dict[Task, Any] = {task: trained if task in tasks else built_in for task in RERANKERS}
        self.finds_interests = self._of["readers"].finds_interests  # only a library has any

    def corpus(self, task: Task) -> Corpus:
        return self._of[task].corpus(task)

    def model(self, task: Task) -> TwoStageModel:
        return self._of[task].model(task)

    def stacker(self, task: Task) -> Fitted:
        return self._of[task].stacker(task)

    def encoder(self, task: Task) -> Any:
        return self._of[task].encoder(task)
