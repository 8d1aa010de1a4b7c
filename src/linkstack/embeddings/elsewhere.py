"""Embeddings and scores that were made elsewhere, as the section `elsewhere` of the config lists them."""

from pathlib import Path
from typing import Self

import numpy as np
from pydantic import model_validator

from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.common.matrices import row_normalised
from linkstack.common.settings import Section
from linkstack.embeddings.interface import Embedding
from linkstack.graph import Graph

PLACEHOLDER = "{snapshot}"


class ElsewhereSettings(Section):
    """The files of one model. In a path, {snapshot} stands for the name of each training graph in turn."""

    papers: str | None = None
    paper_ids: str | None = None
    authors: str | None = None
    author_ids: str | None = None
    scores: str | None = None
    default: float | None = None  # for a pair that `scores` does not list
    saw_links: bool = True

    @model_validator(mode="after")
    def _vectors_or_scores(self) -> Self:
        vectors = self.papers or self.paper_ids or self.authors or self.author_ids
        if not (self.papers or self.scores) or (vectors and self.scores):
            raise ValueError("give either `scores`, or `papers` and optionally `authors`")
        if (self.author_ids and not self.authors) or (self.default is not None and not self.scores):
            raise ValueError("`author_ids` goes with `authors`, and `default` with `scores`")
        return self


class Imported(Embedding):
    """What the two kinds of import share: their files, and the warning about held-out links."""

    Settings = ElsewhereSettings
    memory = (1000, 25)

    def path(self, key: str, split: str) -> Path | None:
        """The file that a key of the settings names, for one training graph."""
        given = getattr(self.settings, key)
        return given and Path(given.replace(PLACEHOLDER, split)).expanduser()

    def files(self, split: str) -> list[Path]:
        keys = "papers", "paper_ids", "authors", "author_ids", "scores"
        return [path for key in keys if (path := self.path(key, split))]

    def warnings(self) -> list[str]:
        given = self.settings.papers, self.settings.authors, self.settings.scores
        if not self.settings.saw_links or all(PLACEHOLDER in path for path in given if path):
            return []
        return [
            f"{self.name} is the same for every training graph. If it was trained on the links, it has seen those "
            "that are held out: validation is then too high, and the stacker trusts it too much. "
            f"Train it on each folder that the target `snapshots` writes, and put {PLACEHOLDER} in its paths. "
            "If it saw no link, set `saw_links: false`."
        ]


class ImportedVectors(Imported):
    """Vectors that were made elsewhere."""

    saved_as = "imported_vectors"

    def fit(self, graph: Graph, fitting: Fitting) -> np.ndarray:
        papers = self._read("paper", graph.paper_ids, graph.name)
        if not self.settings.authors:
            return np.vstack([row_normalised(graph.link_weights) @ papers, papers])
        authors = self._read("author", graph.author_ids, graph.name)
        if authors.shape[1] != papers.shape[1]:
            raise InputError(
                f"{self.path('authors', graph.name)} has vectors of {authors.shape[1]} numbers, "
                f"but {self.path('papers', graph.name)} of {papers.shape[1]}"
            )
        return np.vstack([authors, papers])

    def _read(self, side: str, ids: np.ndarray, split: str) -> np.ndarray:
        from linkstack.data.imports import read_node_vectors  # pandas is slow to import

        vectors, listing = self.path(f"{side}s", split), self.path(f"{side}_ids", split)
        assert vectors
        return read_node_vectors(vectors, listing, side, ids)


class ImportedScores(Imported):
    """Scores that were made elsewhere.

    They are cached and checked like an embedding, but as rows of author, paper and score, in the order of the pairs.
    """

    saved_as = "imported_scores"

    def checked_fit(self, graph: Graph, fitting: Fitting) -> list[np.ndarray]:
        from linkstack.data.imports import read_pair_scores

        (path,) = self.files(graph.name)
        return [read_pair_scores(path, graph.author_ids, graph.paper_ids)]
