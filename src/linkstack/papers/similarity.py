"""How alike two nodes' vectors are, and how alike one is to a whole set."""

from typing import NamedTuple

import numba
import numpy as np

from linkstack.papers.embeddings.kernels import row_dots
from linkstack.papers.graph import Graph, Sparse

TOP = 10


def pair_dots(graph: Graph, embedding: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For an embedding with one row per node, authors first."""
    return row_dots(embedding, pairs[:, 0].copy(), embedding, pairs[:, 1] + np.int32(graph.n_authors))


class Decoders(NamedTuple):
    dot: np.ndarray
    cosine: np.ndarray
    distance: np.ndarray


def decode(graph: Graph, embedding: np.ndarray, pairs: np.ndarray) -> Decoders:
    dots, squares = pair_dots(graph, embedding, pairs), np.einsum("ij,ij->i", embedding, embedding)
    author, paper = squares[pairs[:, 0]], squares[pairs[:, 1] + graph.n_authors]
    return Decoders(dots, dots / np.sqrt(author * paper + 1e-20), np.sqrt(np.maximum(author + paper - 2 * dots, 0)))


class Likeness(NamedTuple):
    """One vector's dot products with a set's members. All are 0 for an empty set."""

    highest: np.ndarray  # up to TOP of them, descending
    size: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    lowest: np.ndarray

    def top(self, k: int) -> np.ndarray:
        """The mean of the k highest, or of all if there are fewer."""
        return self.highest[:, :k].sum(axis=1) / np.clip(self.size, 1, k)


def likeness_to_history(graph: Graph, paper_vectors: np.ndarray, pairs: np.ndarray) -> Likeness:
    """The paper against the author's other papers."""
    return _likeness(graph.history, paper_vectors, pairs[:, 0], pairs[:, 1])


def likeness_to_readers(graph: Graph, author_vectors: np.ndarray, pairs: np.ndarray) -> Likeness:
    """The author against the paper's other authors."""
    return _likeness(graph.readers, author_vectors, pairs[:, 1], pairs[:, 0])


def _likeness(sets: Sparse, vectors: np.ndarray, owners: np.ndarray, subjects: np.ndarray) -> Likeness:
    highest, moments = _summarise(sets.indptr, sets.indices, vectors, owners.copy(), subjects.copy())
    return Likeness(highest, *moments.T)


@numba.njit(parallel=True, fastmath=True, cache=True)
def _summarise(
    starts: np.ndarray, members: np.ndarray, vectors: np.ndarray, owners: np.ndarray, subjects: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    highest, moments = np.zeros((len(owners), TOP), np.float32), np.zeros((len(owners), 4), np.float32)
    for i in numba.prange(len(owners)):
        subject, count = subjects[i], 0
        total, squares, lowest = np.float64(0), np.float64(0), np.float32(1e30)
        for entry in range(starts[owners[i]], starts[owners[i] + 1]):
            member = members[entry]
            if member == subject:
                continue
            dot = np.float32(0)
            for d in range(vectors.shape[1]):
                dot += vectors[subject, d] * vectors[member, d]
            if count < TOP or dot > highest[i, TOP - 1]:
                place = min(count, TOP - 1)
                while place and highest[i, place - 1] < dot:
                    highest[i, place] = highest[i, place - 1]
                    place -= 1
                highest[i, place] = dot
            count, total, squares, lowest = count + 1, total + dot, squares + dot * dot, np.minimum(lowest, dot)
        if count:
            moments[i, 0], moments[i, 1], moments[i, 3] = count, total / count, lowest
            moments[i, 2] = np.sqrt(max(squares / count - (total / count) ** 2, 0.0))
    return highest, moments
