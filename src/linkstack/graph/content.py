"""The papers' own vectors as embeddings of authors and papers, cut down to their main components."""

import numpy as np
import xxhash

from linkstack.common.matrices import degrees, row_normalised, unit_rows
from linkstack.graph import Graph, once_per_graph

DIM = 96
SAMPLE = 20_000
_last: dict[tuple[int, int, bool], np.ndarray] = {}  # most training graphs have the same vectors, and one job has all


@once_per_graph
def content_embeddings(graph: Graph) -> dict[str, np.ndarray]:
    """Make two embeddings from the papers' vectors, each with a row for every author and then every paper.

    `own` has each paper's vector. `smoothed` adds its neighbours' and readers', which fills in for a missing one.
    """
    papers = unit_rows(main_components(graph.load_vectors(), DIM))
    authors = unit_rows(graph.link_weights @ papers)
    smoothed = unit_rows(
        papers + 2 * (row_normalised(graph.neighbours) @ papers) + row_normalised(graph.readers) @ authors
    )
    return {
        "own": np.vstack([authors, papers]),
        "smoothed": np.vstack([unit_rows(graph.link_weights @ smoothed), smoothed]),
    }


@once_per_graph
def filled_vectors(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """The papers' vectors at length 1, and which have their own. Any other gets the mean of the papers that cite it."""
    has_own = np.asarray(graph.vectors.any(axis=1))
    if not degrees(graph.cited_by)[~has_own].any():
        return graph.vectors, has_own
    vectors = graph.vectors.copy()
    vectors[~has_own] = unit_rows(graph.cited_by[~has_own] @ graph.vectors)
    return vectors, has_own


def main_components(vectors: np.ndarray, count: int, idf: bool = False) -> np.ndarray:
    """Of the vectors' directions, about their mean, with the largest last. An all-zero vector stays zero.

    With `idf`, a column counts for more the fewer vectors use it, as a rare word does. That leaves dense ones alone.
    """
    key = xxhash.xxh3_64_intdigest(np.ascontiguousarray(vectors).data), count, idf
    if key not in _last:
        _last.clear()
        if idf:
            users = np.count_nonzero(vectors, axis=0)
            vectors = vectors * np.log1p(users.max() / np.maximum(users, 1), dtype=np.float32)
        _last[key] = _projected(vectors, count)
    return _last[key]


def _projected(vectors: np.ndarray, count: int) -> np.ndarray:
    sample = unit_rows(vectors[:: max(1, len(vectors) // SAMPLE)])
    sample = sample[sample.any(axis=1)]
    mean = sample.sum(axis=0) / max(len(sample), 1)
    sample -= mean
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -count:]
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors @ axes - lengths[:, None] * (mean @ axes)
