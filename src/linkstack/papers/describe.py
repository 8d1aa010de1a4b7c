"""Run a feature block over a list of pairs, a chunk at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

import numpy as np

from linkstack.core.arrays import CHUNK_ROWS, Columns, chunks_of, join_chunks
from linkstack.core.progress import progress
from linkstack.papers.graph import Graph
from linkstack.papers.pairs import distinct_pairs

Describe = Callable[[np.ndarray], Columns]


def load_block(module: str, graph: Graph, embeddings: dict[str, np.ndarray], among: str | None) -> Describe:
    extras = {name: value for name, value in {"embeddings": embeddings, "among": among}.items() if value}
    return partial(import_module(module).columns, graph, **extras)


def describe_in_chunks(describe: Describe, pairs: np.ndarray, all_at_once: bool = False) -> Iterator[Columns]:
    """Columns for `pairs`, in their order. The block itself gets each pair once, in author order."""
    distinct, rows = distinct_pairs(pairs)
    chunks = chunks_of(len(distinct), len(distinct) if all_at_once else CHUNK_ROWS)
    described = (checked(describe, distinct[chunk]) for chunk in progress(chunks, "chunks of pairs"))
    if np.array_equal(distinct, pairs) and not all_at_once:
        yield from described
    else:
        columns = join_chunks(described)
        for chunk in chunks_of(len(pairs)):
            yield {name: values[rows[chunk]] for name, values in columns.items()}


def checked(describe: Describe, pairs: np.ndarray) -> Columns:
    columns = describe(pairs)
    if misshapen := [name for name, values in columns.items() if np.shape(values) != (len(pairs),)]:
        raise ValueError(f"these columns do not hold one value per pair: {', '.join(misshapen)}")
    return columns
