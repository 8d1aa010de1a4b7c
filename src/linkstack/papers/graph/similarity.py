"""How alike two nodes' vectors are, and how alike one is to a whole set."""

from typing import NamedTuple

import numba
import numpy as np

from linkstack.core.matrices import Sparse, degrees, inverse, unit_rows
from linkstack.core.metrics import best_f1
from linkstack.papers.graph import Graph, once_per_graph
from linkstack.papers.graph.kernels import row_dots

TOP = 10


def pair_dots(graph: Graph, embedding: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Return each (author, paper) pair's dot product, in an embedding with one row per node, authors first."""
    return row_dots(embedding, pairs[:, 0].copy(), embedding, pairs[:, 1] + np.int32(graph.n_authors))


def dot_product_f1(graph: Graph, pairs: np.ndarray, labels: np.ndarray, embedding: np.ndarray) -> float:
    """The best F1 that an embedding's dot products alone reach on labelled pairs."""
    return best_f1(labels, pair_dots(graph, embedding, pairs)).f1


class Decoders(NamedTuple):
    """Three measures of how close each pair's two vectors are. The distance is Euclidean."""

    dot: np.ndarray
    cosine: np.ndarray
    distance: np.ndarray


def decode(graph: Graph, embedding: np.ndarray, pairs: np.ndarray) -> Decoders:
    """Return each pair's dot product, cosine and distance, in an embedding with one row per node, authors first."""
    dots, squares = pair_dots(graph, embedding, pairs), _squared_lengths(graph, embedding)
    author, paper = squares[pairs[:, 0]], squares[pairs[:, 1] + graph.n_authors]
    return Decoders(dots, dots / np.sqrt(author * paper + 1e-20), np.sqrt(np.maximum(author + paper - 2 * dots, 0)))


@once_per_graph
def _squared_lengths(graph: Graph, embedding: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", embedding, embedding)


@once_per_graph
def directions(graph: Graph, embedding: np.ndarray) -> np.ndarray:
    """The embedding with rows of length 1, whose dot products are cosines."""
    return unit_rows(embedding)


class Likeness(NamedTuple):
    """One vector's dot products with a set's members. All are 0 for an empty set."""

    highest: np.ndarray  # up to TOP of them, descending
    closest: np.ndarray  # the members behind `highest`, then -1
    size: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    lowest: np.ndarray
    density: np.ndarray  # the sum of each member's weight times its positive dot product to the 4th power
    sharp_density: np.ndarray  # the same to the 16th

    def top(self, k: int) -> np.ndarray:
        """The mean of the k highest, or of all if there are fewer."""
        return self.highest[:, :k].sum(axis=1) / np.clip(self.size, 1, k)


def likeness_to_history(graph: Graph, paper_vectors: np.ndarray, pairs: np.ndarray) -> Likeness:
    """Compare each pair's paper with the author's other papers. One that few others read weighs more."""
    authors, papers = np.ascontiguousarray(pairs.T)
    weights = inverse(degrees(graph.readers))
    return _likeness(graph.history, authors, paper_vectors, weights, paper_vectors, papers, papers)


def likeness_to_readers(graph: Graph, author_vectors: np.ndarray, pairs: np.ndarray) -> Likeness:
    """Compare each pair's author with the paper's other readers. One who reads little weighs more."""
    authors, papers = np.ascontiguousarray(pairs.T)
    weights = inverse(degrees(graph.history))
    return _likeness(graph.readers, papers, author_vectors, weights, author_vectors, authors, authors)


def likeness_to_neighbours(graph: Graph, embedding: np.ndarray, pairs: np.ndarray) -> Likeness:
    """Compare each pair's author with the papers that cite the paper, or that it cites."""
    authors, papers = np.ascontiguousarray(pairs.T)
    weights = inverse(degrees(graph.neighbours))
    return _likeness(graph.neighbours, papers, embedding[graph.n_authors :], weights, embedding, authors, papers)


def _likeness(sets: Sparse, *arguments: np.ndarray) -> Likeness:
    highest, closest, moments = _summarise(sets.indptr, sets.indices, *arguments)
    return Likeness(highest, closest, *moments.T)


@numba.njit(parallel=True, fastmath=True, cache=True)
def _summarise(
    starts: np.ndarray,
    members: np.ndarray,
    sets: np.ndarray,
    member_vectors: np.ndarray,
    member_weights: np.ndarray,
    subject_vectors: np.ndarray,
    subjects: np.ndarray,
    skipped: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    highest, closest = np.zeros((len(sets), TOP), np.float32), np.full((len(sets), TOP), -1, np.int32)
    moments = np.zeros((len(sets), 6), np.float32)
    for i in numba.prange(len(sets)):
        subject, count, lowest = subjects[i], 0, np.float32(1e30)
        total = squares = density = sharp_density = np.float64(0)
        for entry in range(starts[sets[i]], starts[sets[i] + 1]):
            member = members[entry]
            if member == skipped[i]:
                continue
            dot = np.float32(0)
            for d in range(member_vectors.shape[1]):
                dot += subject_vectors[subject, d] * member_vectors[member, d]
            if count < TOP or dot > highest[i, TOP - 1]:
                place = min(count, TOP - 1)
                while place and highest[i, place - 1] < dot:
                    highest[i, place], closest[i, place] = highest[i, place - 1], closest[i, place - 1]
                    place -= 1
                highest[i, place], closest[i, place] = dot, member
            count, total, squares, lowest = count + 1, total + dot, squares + dot * dot, np.minimum(lowest, dot)
            fourth = np.maximum(np.float64(dot), 0) ** 4
            density = density + member_weights[member] * fourth
            sharp_density = sharp_density + member_weights[member] * fourth**4
        if count:
            moments[i, 0], moments[i, 1], moments[i, 3] = count, total / count, lowest
            moments[i, 2] = np.sqrt(max(squares / count - (total / count) ** 2, 0.0))
            moments[i, 4], moments[i, 5] = density, sharp_density
    return highest, closest, moments
