"""Keep the costly parts of a graph's search index beside its dataset, so that each later query only maps them."""

import numpy as np

from linkstack.common import matrices
from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse
from linkstack.common.settings import WORD_SLOTS
from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import checksum
from linkstack.graph import index, relations
from linkstack.graph.index import index_of
from linkstack.graph.relations import Graph

ARRAYS, PARTS_OF_A_MATRIX = ("is_record", "word_idf"), ("data", "indices", "indptr")


def index_code() -> str:
    """A checksum of the code that derives them, so that no upgrade goes on with the old code's results."""
    files = __file__, *(str(module.__file__) for module in (index, relations, matrices))
    return "".join(map(checksum, files))


def store_index(graph: Graph, dataset: CachedDataset) -> None:
    """Derive those parts from the dataset's graph, and store them."""
    for name in ARRAYS:
        dataset.save(dataset.folder / f"{name}.npy", getattr(index_of(graph), name))
    for owner, name, _ in _matrices(graph):
        for part in PARTS_OF_A_MATRIX:
            dataset.save(dataset.folder / f"{name}_{part}.npy", getattr(getattr(owner, name), part))


def restore_index(graph: Graph, dataset: CachedDataset) -> None:
    """Give the graph and its index what `store_index` stored."""
    for name in ARRAYS:
        setattr(index_of(graph), name, dataset.part(name))
    for owner, name, shape in _matrices(graph):
        vars(owner)[name] = _checked(dataset, name, shape)


def _matrices(graph: Graph) -> list[tuple[object, str, tuple[int, int]]]:
    """Whose cached property each is, with its name and its shape."""
    return [
        (graph, "link_counts", (graph.n_authors, graph.n_papers)),
        (index_of(graph), "words", (graph.n_papers, WORD_SLOTS)),
        (index_of(graph), "word_postings", (WORD_SLOTS, graph.n_papers)),
    ]


def _checked(dataset: CachedDataset, name: str, shape: tuple[int, int]) -> Sparse:
    """A collection may come from anyone, and SciPy's loops trust a matrix's indices."""
    parts = tuple(dataset.part(f"{name}_{part}") for part in PARTS_OF_A_MATRIX)
    try:
        (matrix := Sparse(parts, shape=shape)).check_format(full_check=True)
        if (np.diff(matrix.indptr) < 0).any():  # which SciPy passes over if the last is 0
            raise ValueError("its rows are out of order")
    except ValueError as error:
        raise InputError(f"{dataset.folder.parent} is damaged ({error}). Delete it, and ask again.") from None
    return matrix
