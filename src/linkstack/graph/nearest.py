"""The papers whose vectors have the highest dot products with a given one."""

from importlib import import_module
from typing import Any

import numpy as np

from linkstack.common.matrices import Sparse
from linkstack.common.store.arrays import chunks_of
from linkstack.graph.relations import Graph, once_per_graph

EXACT_UP_TO = 100_000  # papers. Among more, faiss searches only the clusters that are nearest
SEARCHED_CLUSTERS, SAMPLE_PER_CLUSTER = 8, 40
SAMPLE_STEP = 16


def nearest(graph: Graph, nodes: np.ndarray, wanted: np.ndarray, count: int, allowed: np.ndarray | None) -> Sparse:
    """For each row of `wanted`, its `count` highest dot products with the vectors of the `allowed` papers.

    The papers' vectors are the last rows of `nodes`. Keep that array between calls, since its index lives as long.
    """
    papers = nodes[-graph.n_papers :]
    numbers = np.arange(graph.n_papers) if allowed is None else np.flatnonzero(allowed)
    if len(numbers) > EXACT_UP_TO:
        values, closest = _search(_index(graph, nodes), wanted, count, allowed)
    else:
        among, count = papers if allowed is None else papers[numbers], min(count, len(numbers))
        parts = [_highest(wanted[rows] @ among.T, count) for rows in chunks_of(len(wanted), 128)]
        values, closest = np.vstack([part[0] for part in parts]), numbers[np.vstack([part[1] for part in parts])]
    found = closest >= 0  # a few clusters may hold fewer than were asked for
    starts = np.append(0, found.sum(axis=1).cumsum())
    return Sparse((values[found], closest[found], starts), shape=(len(wanted), graph.n_papers))


def highest(scores: np.ndarray, count: int) -> Sparse:
    """The `count` highest entries of each row of a dense matrix."""
    values, columns = _highest(scores, min(count, scores.shape[1]))
    return Sparse((values.ravel(), columns.ravel(), np.arange(len(scores) + 1) * values.shape[1]), shape=scores.shape)


def _highest(similarity: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    if count == similarity.shape[1]:
        return similarity, np.tile(np.arange(count), (len(similarity), 1))
    closest = np.empty((len(similarity), count), np.int64)
    for row, values in enumerate(similarity):
        # A sample gives a floor that only a few times `count` reach, and choosing among those is far quicker.
        sample, rank = values[::SAMPLE_STEP], 2 * count // SAMPLE_STEP + 8
        high = np.flatnonzero(values >= (np.partition(sample, -rank)[-rank] if rank < len(sample) else -np.inf))
        high = high if len(high) >= count else np.arange(len(values))
        closest[row] = np.sort(high[np.argpartition(-values[high], max(count - 1, 0))[:count]])
    return np.take_along_axis(similarity, closest, axis=1), closest


@once_per_graph
def _index(graph: Graph, nodes: np.ndarray) -> Any:
    import faiss  # only a large collection pays for it

    papers = nodes[-graph.n_papers :]
    numbers = np.flatnonzero(papers.any(axis=1))  # vectors of zeros would make one huge cluster
    clusters = max(1, int(min(len(numbers) ** 0.5, len(numbers) / SAMPLE_PER_CLUSTER)))
    index = faiss.index_factory(papers.shape[1], f"IVF{clusters},SQfp16", faiss.METRIC_INNER_PRODUCT)
    index.train(
        papers[numbers[:: max(1, len(numbers) // (SAMPLE_PER_CLUSTER * clusters))]] if len(numbers) else papers[:99]
    )
    for part in np.array_split(numbers, 16):
        index.add_with_ids(papers[part], part)
    return index


def _search(index: Any, wanted: np.ndarray, count: int, allowed: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    faiss: Any = import_module("faiss")  # its type stubs lack the Python forms of these calls
    bits = None if allowed is None else np.packbits(allowed, bitorder="little")
    among = {} if bits is None else {"sel": faiss.IDSelectorBitmap(bits)}
    parameters = faiss.SearchParametersIVF(nprobe=SEARCHED_CLUSTERS, **among)
    return index.search(np.ascontiguousarray(wanted, np.float32), count, params=parameters)
