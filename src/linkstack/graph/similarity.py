"""How alike two nodes' vectors are, and how alike one is to a whole set."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np

from linkstack.common.matrices import Sparse, degrees, inverse, unit_rows
from linkstack.common.store.arrays import chunks_of
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.kernels import row_dots

TOP = 10
PART = 4096  # pairs that a thread takes at once


def pair_dots(graph: Graph, embedding: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Return each (author, paper) pair's dot product, in an embedding with one row per node, authors first."""
    return row_dots(embedding, pairs[:, 0].copy(), embedding, pairs[:, 1] + np.int32(graph.n_authors))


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


class SetSimilarity(NamedTuple):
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


def similarity_to_history(graph: Graph, paper_vectors: np.ndarray, pairs: np.ndarray) -> SetSimilarity:
    """Compare each pair's paper with the author's other papers. One that few others read weighs more."""
    authors, papers = np.ascontiguousarray(pairs.T)
    weights = inverse(degrees(graph.readers))
    return _similarity(graph.history, authors, paper_vectors, weights, paper_vectors, papers, papers)


def similarity_to_readers(graph: Graph, author_vectors: np.ndarray, pairs: np.ndarray) -> SetSimilarity:
    """Compare each pair's author with the paper's other readers. One who reads little weighs more."""
    authors, papers = np.ascontiguousarray(pairs.T)
    weights = inverse(degrees(graph.history))
    return _similarity(graph.readers, papers, author_vectors, weights, author_vectors, authors, authors)


def similarity_to_neighbours(graph: Graph, embedding: np.ndarray, pairs: np.ndarray) -> SetSimilarity:
    """Compare each pair's author with the papers that cite the paper, or that it cites."""
    authors, papers = np.ascontiguousarray(pairs.T)
    weights = inverse(degrees(graph.neighbours))
    return _similarity(graph.neighbours, papers, embedding[graph.n_authors :], weights, embedding, authors, papers)


def _similarity(
    sets: Sparse,
    rows: np.ndarray,
    member_vectors: np.ndarray,
    member_weights: np.ndarray,
    subject_vectors: np.ndarray,
    subjects: np.ndarray,
    skipped: np.ndarray,
) -> SetSimilarity:
    highest, closest = np.zeros((len(rows), TOP), np.float32), np.full((len(rows), TOP), -1, np.int32)
    moments, largest = np.zeros((len(rows), 6), np.float32), int(degrees(sets).max())
    shared = sets.indptr, sets.indices, largest, member_vectors, member_weights, subject_vectors

    def summarise(part: slice) -> None:
        _summarise(*shared, *(each[part] for each in (rows, subjects, skipped, highest, closest, moments)))

    with ThreadPoolExecutor(numba.get_num_threads()) as pool:  # numba's own loop takes three times as long to compile
        list(pool.map(summarise, chunks_of(len(rows), PART)))
    return SetSimilarity(highest, closest, *moments.T)


@numba.njit(nogil=True, fastmath=True, cache=True)
def _summarise(
    starts: np.ndarray,
    members: np.ndarray,
    largest: int,
    member_vectors: np.ndarray,
    member_weights: np.ndarray,
    subject_vectors: np.ndarray,
    sets: np.ndarray,
    subjects: np.ndarray,
    skipped: np.ndarray,
    highest: np.ndarray,
    closest: np.ndarray,
    moments: np.ndarray,
) -> None:
    others = np.empty(largest + 3, np.uint32)
    dots, weights = np.empty(largest + 3, np.float32), np.empty(largest + 3, np.float32)
    for i in range(len(sets)):
        count = 0
        for member in members[starts[sets[i]] : starts[sets[i] + 1]]:
            others[count], weights[count] = member, member_weights[member]
            count += member != skipped[i]
        if count:
            _dots_with(subject_vectors, subjects[i], member_vectors, others, count, dots)
            _keep_highest(dots, others, count, highest, closest, i)
            _moments(dots, weights, count, moments, i)


@numba.njit(fastmath=True, cache=True, inline="always")
def _dots_with(
    subjects: np.ndarray, subject: int, vectors: np.ndarray, rows: np.ndarray, count: int, dots: np.ndarray
) -> None:
    """Four at a time, since one sum alone waits on its own last step. It may write three values too many."""
    rows[count] = rows[count + 1] = rows[count + 2] = rows[0]
    for j in range(0, count, 4):
        a, b, c, e = rows[j], rows[j + 1], rows[j + 2], rows[j + 3]
        dot_a = dot_b = dot_c = dot_e = np.float32(0)
        for d in range(vectors.shape[1]):
            value = subjects[subject, d]
            dot_a, dot_b = dot_a + value * vectors[a, d], dot_b + value * vectors[b, d]
            dot_c, dot_e = dot_c + value * vectors[c, d], dot_e + value * vectors[e, d]
        dots[j], dots[j + 1], dots[j + 2], dots[j + 3] = dot_a, dot_b, dot_c, dot_e


@numba.njit(fastmath=True, cache=True, inline="always")
def _keep_highest(
    dots: np.ndarray, members: np.ndarray, count: int, highest: np.ndarray, closest: np.ndarray, row: int
) -> None:
    for j in range(count):
        dot = dots[j]
        if j < TOP or dot > highest[row, TOP - 1]:
            place = min(j, TOP - 1)
            while place and highest[row, place - 1] < dot:
                highest[row, place], closest[row, place] = highest[row, place - 1], closest[row, place - 1]
                place -= 1
            highest[row, place], closest[row, place] = dot, members[j]


@numba.njit(fastmath=True, cache=True, inline="always")
def _moments(dots: np.ndarray, weights: np.ndarray, count: int, moments: np.ndarray, row: int) -> None:
    total = squares = density = sharp_density = np.float64(0)
    lowest = dots[0]
    for j in range(count):
        dot = np.float64(dots[j])
        fourth = (dot * dot) * (dot * dot) * (dot > 0)
        total, squares = total + dot, squares + dot * dot
        density = density + weights[j] * fourth
        sharp_density = sharp_density + weights[j] * (fourth * fourth) * (fourth * fourth)
    for j in range(count):
        lowest = min(lowest, dots[j])
    moments[row, 0], moments[row, 1], moments[row, 3] = count, total / count, lowest
    moments[row, 2] = np.sqrt(max(squares / count - (total / count) ** 2, 0.0))
    moments[row, 4], moments[row, 5] = density, sharp_density
