"""Small operations on the rows of matrices. Sparse ones are float32 CSR."""

from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

Sparse: TypeAlias = sp.csr_array
CACHE_LINE = 64  # bytes


def count_matrix(edges: np.ndarray, rows: int, columns: int) -> Sparse:
    """Build a sparse matrix that counts how often each (row, column) pair occurs in `edges`, which is n x 2."""
    return Sparse((np.ones(len(edges), np.float32), tuple(edges.T.astype(np.int32))), shape=(rows, columns))


def degrees(matrix: Sparse) -> np.ndarray:
    """Count the stored entries of each row, as float32. In an adjacency matrix, these are each node's edges."""
    return np.diff(matrix.indptr).astype(np.float32)


def transposed(matrix: Sparse) -> Sparse:
    """Return the transpose as CSR, so that its rows are quick to pick."""
    return matrix.T.tocsr()


def scaled(matrix: Sparse, rows: np.ndarray | None = None, columns: np.ndarray | None = None) -> Sparse:
    """Each entry times its row's factor and its column's factor."""
    data = matrix.data
    if rows is not None:
        data = data * np.repeat(rows, np.diff(matrix.indptr))
    if columns is not None:
        data = data * columns[matrix.indices]
    return with_entries(matrix, data)


def with_entries(matrix: Sparse, entries: np.ndarray) -> Sparse:
    """The same pattern with other values. The pattern is copied, since SciPy may sort it in place."""
    return Sparse((entries.astype(np.float32), matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape)


def sharing_pattern(matrix: Sparse, entries: np.ndarray | None = None) -> Sparse:
    """Like `with_entries`, and by default with ones. A sorted pattern is shared, so neither matrix may be changed."""
    entries = np.ones(matrix.nnz, np.float32) if entries is None else entries.astype(np.float32, copy=False)
    if not matrix.has_canonical_format:
        return with_entries(matrix, entries)
    return Sparse((entries, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_lengths(matrix: Sparse) -> np.ndarray:
    """Return the Euclidean length of each row."""
    return np.sqrt(with_entries(matrix, matrix.data**2).sum(axis=1))


def row_maxima(matrix: Sparse) -> np.ndarray:
    """Return the highest stored entry of each row, or 0 for an empty row."""
    highest = np.maximum.reduceat(np.append(matrix.data, np.float32(0)), matrix.indptr[:-1])
    return np.where(degrees(matrix) > 0, highest, np.float32(0))


def row_normalised(matrix: Sparse) -> Sparse:
    """Scale each row to a sum of 1. An empty row stays empty."""
    return scaled(matrix, rows=inverse(matrix.sum(axis=1)))


def unit_length(matrix: Sparse) -> Sparse:
    """Scale each row to a Euclidean length of 1. An empty row stays empty."""
    return scaled(matrix, rows=inverse(row_lengths(matrix)))


def gram(rows: Sparse) -> np.ndarray:
    """rows @ rows.T as a dense matrix, at a cost that does not grow with the number of columns."""
    used, columns = np.unique(rows.indices, return_inverse=True)
    narrow = Sparse((rows.data, columns.astype(np.int32), rows.indptr), shape=(rows.shape[0], len(used)))
    return (narrow @ narrow.T).toarray()


def without_self(rows: Sparse, authors: np.ndarray) -> Sparse:
    """Return a copy of some authors' rows of an author-by-author matrix, without each one's entry for themselves."""
    others = with_entries(rows, rows.data * (rows.indices != np.repeat(authors, np.diff(rows.indptr))))
    others.eliminate_zeros()
    return others


def inverse(values: np.ndarray) -> np.ndarray:
    """1 / values, and 0 where there is nothing to divide by."""
    return np.divide(1, values, out=np.zeros(values.shape, np.float32), where=values > 0)


def aligned_zeros(rows: int, columns: int) -> np.ndarray:
    """A float32 array that starts on a cache line. NumPy's own do not, so fetching a row would touch one line more."""
    memory = np.zeros(rows * columns + CACHE_LINE, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[start : start + rows * columns].reshape(rows, columns)


def unit_rows(vectors: np.ndarray, in_place: bool = False) -> np.ndarray:
    """Scale each row of a dense array to length 1, as float32. An all-zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    out = vectors if in_place else aligned_zeros(*vectors.shape)
    return np.multiply(vectors, inverse(lengths)[:, None], out=out, dtype=np.float32)


def whitening(basis: np.ndarray) -> np.ndarray:
    """The matrix that makes the columns of `basis` orthonormal. It is far cheaper than a QR of a tall matrix."""
    strengths, axes = np.linalg.eigh((basis.T @ basis).astype(np.float64))
    return (axes / np.sqrt(np.maximum(strengths, max(1e-6 * strengths[-1], 1e-30)))).astype(np.float32)
