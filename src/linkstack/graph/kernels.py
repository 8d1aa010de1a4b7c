"""The compiled loops that LightGCN and the graph filters spend their time in on a CPU."""

import numba
import numpy as np

from linkstack.common.matrices import Sparse, transposed
from linkstack.graph.registers import sum_in_registers

ROW_OVERHEAD = 3  # writing a row costs about as much as reading this many


def renumbered(edges: Sparse, n_authors: int) -> tuple[Sparse, np.ndarray]:
    """Symmetric edges with neighbours numbered closely, which makes products quicker, and each node's new number.

    The authors still come first.
    """
    from scipy.sparse.csgraph import reverse_cuthill_mckee  # slow to import, and few callers need it

    # SciPy sorts each node's neighbours by insertion, which is quadratic for a hub unless they come in order of degree.
    by_degree = np.argsort(np.diff(edges.indptr), kind="stable")
    order = by_degree[reverse_cuthill_mckee(_in_order(edges, by_degree), symmetric_mode=True)]
    order = order[np.argsort(order >= n_authors, kind="stable")]
    return _in_order(edges, order), np.argsort(order).astype(np.int32)


def _in_order(edges: Sparse, order: np.ndarray) -> Sparse:
    """Taking the rows, turning and taking them again moves the columns too, and a last turn sorts each row."""
    return transposed(transposed(edges[order])[order])


def multiply(matrix: Sparse, source: np.ndarray, spare: np.ndarray | None = None) -> np.ndarray:
    """matrix @ source, in threads. It is written over the finite numbers of `spare`, if that is given."""
    out = np.zeros((matrix.shape[0], source.shape[1]), np.float32) if spare is None else spare
    return multiply_add(matrix, np.ascontiguousarray(source, np.float32), 1, out, np.zeros(len(out), np.float32), out)


def multiply_add(
    matrix: Sparse, source: np.ndarray, factor: float, own: np.ndarray, own_factors: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """out = factor * matrix @ source + own_factors[:, None] * own, with no allocation. All are float32, in C order."""
    # Authors have far more edges than papers, so the threads share out the work, not the rows.
    work = matrix.indptr + ROW_OVERHEAD * np.arange(len(matrix.indptr))
    bounds = np.searchsorted(work, np.linspace(0, work[-1], numba.get_num_threads() + 1))
    _multiply_add(matrix.indptr, matrix.indices, matrix.data, bounds, source, np.float32(factor), own, own_factors, out)
    return out


@numba.njit(parallel=True, fastmath=True, cache=True)
def _multiply_add(
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    source: np.ndarray,
    factor: np.float32,
    own: np.ndarray,
    own_factors: np.ndarray,
    out: np.ndarray,
) -> None:
    dim = out.shape[1]
    for part in numba.prange(len(bounds) - 1):
        for row in range(bounds[part], bounds[part + 1]):
            first, end, own_factor = starts[row], starts[row + 1], own_factors[row]
            for d in range(0, dim - 63, 64):
                sum_in_registers(64, first, end, columns, weights, source, factor, own, own_factor, out, row, d)
            for d in range(dim - dim % 64, dim - 31, 32):
                sum_in_registers(32, first, end, columns, weights, source, factor, own, own_factor, out, row, d)
            for d in range(dim - dim % 32, dim - 7, 8):
                sum_in_registers(8, first, end, columns, weights, source, factor, own, own_factor, out, row, d)
            for d in range(dim - dim % 8, dim):
                sum_in_registers(1, first, end, columns, weights, source, factor, own, own_factor, out, row, d)


@numba.njit(parallel=True, cache=True)
def row_dots(left: np.ndarray, left_rows: np.ndarray, right: np.ndarray, right_rows: np.ndarray) -> np.ndarray:
    """The dot product of left[left_rows[i]] and right[right_rows[i]], for each i."""
    dots = np.empty(len(left_rows), np.float32)
    for i in numba.prange(len(dots)):
        dots[i] = _dot(left, left_rows[i], right, right_rows[i])
    return dots


# Written into the parallel loop, this sum rounds one way when freshly compiled and another from numba's cache.
# With all of fastmath, some processors round short rows by their place in the list, and so scores by their company.
@numba.njit(fastmath={"reassoc", "nsz"}, cache=True)
def _dot(left: np.ndarray, left_row: int, right: np.ndarray, right_row: int) -> np.float32:
    total = np.float32(0)
    for d in range(left.shape[1]):
        total += left[left_row, d] * right[right_row, d]
    return total


@numba.njit(cache=True)
def symmetric_entries(
    left: np.ndarray, right: np.ndarray, values: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """CSR arrays with each value at (left, right) and at (right, left). Repeats stay apart, which saves a sort."""
    starts = np.zeros(size + 2, np.int32)
    for i in range(len(left)):
        starts[left[i] + 2] += 1
        starts[right[i] + 2] += 1
    for row in range(size):
        starts[row + 2] += starts[row + 1]
    columns, data = np.empty(2 * len(left), np.int32), np.empty(2 * len(left), np.float32)
    for i in range(len(left)):
        for row, column in ((left[i], right[i]), (right[i], left[i])):
            columns[starts[row + 1]], data[starts[row + 1]] = column, values[i]
            starts[row + 1] += 1
    return data, columns, starts[:-1]
