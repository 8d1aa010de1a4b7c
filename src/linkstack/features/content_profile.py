"""A fuller account of how the paper's vector sits among the author's, and the author's among the paper's readers."""

from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import row_normalised, unit_rows
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.kernels import row_dots
from linkstack.graph.similarity import similarity_to_history, similarity_to_readers


class _Profiles(NamedTuple):
    focus: np.ndarray  # the length of an author's mean vector: 1 if all their papers are alike
    authors: np.ndarray
    smoothed_papers: np.ndarray  # each with its citation neighbours, which fills in for an all-zero vector
    smoothed_authors: np.ndarray
    teams: np.ndarray  # each author's co-authors


@once_per_graph
def _profiles(graph: Graph) -> _Profiles:
    means = row_normalised(graph.history) @ graph.vectors
    authors = unit_rows(means)
    smoothed = unit_rows(graph.vectors + 2 * (row_normalised(graph.neighbours) @ graph.vectors))
    teams = unit_rows(graph.coauthors @ authors)
    return _Profiles(np.linalg.norm(means, axis=1), authors, smoothed, unit_rows(graph.history @ smoothed), teams)


class ContentProfile(Block):
    """The paper's cosines with the history, also smoothed over citations, and the author's with the readers."""

    name = "content_profile"
    family = "variants, content and MF"
    needs = ("vectors",)
    outputs = (
        "history_{second,top10,mean,spread,lowest,lead,best_z,focus}",
        "smoothed_{top1,top3,top10,spread,cosine}",
        "readers_{top1,top3,mean,spread}",
        "coauthors_cosine",
    )

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        profiles = _profiles(graph)
        authors, papers = np.ascontiguousarray(pairs.T)
        history = similarity_to_history(graph, graph.vectors, pairs)
        smoothed = similarity_to_history(graph, profiles.smoothed_papers, pairs)
        readers = similarity_to_readers(graph, profiles.authors, pairs)
        return {
            "history_second": history.highest[:, 1],
            "history_top10": history.top(10),
            "history_mean": history.mean,
            "history_spread": history.spread,
            "history_lowest": history.lowest,
            "history_lead": history.top(1) - history.top(5),
            "history_best_z": (history.top(1) - history.mean) / (history.spread + 1e-3),
            "history_focus": profiles.focus[authors],
            "smoothed_top1": smoothed.top(1),
            "smoothed_top3": smoothed.top(3),
            "smoothed_top10": smoothed.top(10),
            "smoothed_spread": smoothed.spread,
            "smoothed_cosine": row_dots(profiles.smoothed_authors, authors, profiles.smoothed_papers, papers),
            "readers_top1": readers.top(1),
            "readers_top3": readers.top(3),
            "readers_mean": readers.mean,
            "readers_spread": readers.spread,
            "coauthors_cosine": row_dots(profiles.teams, authors, graph.vectors, papers),
        }
