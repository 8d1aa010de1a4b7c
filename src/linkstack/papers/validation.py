"""The stacker's training rows: the validation pairs, with their labels, folds and columns."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from linkstack.core.arrays import Table
from linkstack.core.files import FilePath
from linkstack.core.metrics import auc, best_f1
from linkstack.papers.cache import CachedGraph
from linkstack.papers.pairs import is_among, keys_of
from linkstack.stackers.folds import assign_folds
from linkstack.stackers.settings import FoldSettings


class Validation:
    def __init__(self, dataset: FilePath, links: FilePath, pairs: FilePath, labels: FilePath) -> None:
        graph = CachedGraph(dataset, links)
        stored_pairs = graph.stored(pairs, graph=graph.fingerprint)
        self.aligned_to = {"graph": graph.fingerprint, "pairs": stored_pairs.fingerprint}
        self.pairs = stored_pairs.values
        self.labels = graph.stored(labels, **self.aligned_to).values
        self.known = is_among(self.pairs, graph.links.values)

    def table(self, blocks: Iterable[FilePath]) -> Table:
        return Table(blocks, **self.aligned_to)

    def folds(self, settings: FoldSettings, seed: int) -> np.ndarray:
        groups = {"none": None, "pair": keys_of(self.pairs), "author": self.pairs[:, 0]}[settings.group]
        return assign_folds(self.labels, settings.count, seed, groups)

    def measure(self, scores: np.ndarray) -> dict[str, Any]:
        """Each metric on all pairs, and on those unseen in the graph: repeated rows flatter the former."""
        found: dict[str, Any] = {}
        for suffix, rows in (("", slice(None)), ("_unseen", ~self.known)):
            labels = self.labels[rows]
            figures = [*best_f1(labels, scores[rows]), auc(labels, scores[rows])] if labels.any() else [None] * 3
            found |= {f"oof_{name}{suffix}": x for name, x in zip(("f1", "threshold", "auc"), figures, strict=True)}
        return found
