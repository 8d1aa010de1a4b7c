"""DeepWalk and node2vec: second-order random walks, then skip-gram."""

from collections.abc import Iterator

import numba
import numpy as np
from gensim.models import Word2Vec

from linkstack.common.matrices import Sparse, degrees
from linkstack.common.progress import progress
from linkstack.common.store.arrays import chunks_of
from linkstack.embeddings.walks import WalkSettings


def embed(edges: Sparse, settings: WalkSettings, rng: np.random.Generator) -> np.ndarray:
    """Learn skip-gram vectors from random walks on symmetric `edges`: one row per node, of zeros if it has none."""
    connected = np.flatnonzero(degrees(edges))
    starts = np.concatenate([rng.permutation(connected) for _ in range(settings.walks_per_node)])
    walks = random_walks(edges, starts, settings, rng)
    model = Word2Vec(
        vector_size=settings.dim,
        window=settings.window,
        negative=settings.negatives,
        alpha=settings.learning_rate,
        sg=1,
        min_count=1,
        workers=1,  # any more, and runs differ
        seed=int(rng.integers(2**31)),
    )
    visits = np.bincount(walks.ravel())
    model.build_vocab_from_freq(dict(zip(connected.tolist(), visits[connected].tolist(), strict=True)))
    model.train(_Sentences(walks), total_examples=len(walks), epochs=1)

    embedding = np.zeros((edges.shape[0], settings.dim), np.float32)
    # Skip-gram vectors share one large component, which would make every cosine high.
    embedding[model.wv.index_to_key] = model.wv.vectors - model.wv.vectors.mean(axis=0)
    return embedding


class _Sentences:
    """Walks as lists, a few at a time. gensim refuses a plain generator."""

    def __init__(self, walks: np.ndarray) -> None:
        self.walks = walks

    def __iter__(self) -> Iterator[list[int]]:
        for chunk in progress(chunks_of(len(self.walks), 1000), "thousand walks"):
            yield from self.walks[chunk].tolist()


def random_walks(edges: Sparse, starts: np.ndarray, settings: WalkSettings, rng: np.random.Generator) -> np.ndarray:
    """Walk at random from each start, and return the nodes visited, as starts x `settings.length`.

    A step has weight 1/p if it goes back, 1 if it stays next to the previous node, and otherwise 1/q.
    """
    edges = edges.sorted_indices()
    return _walk(edges.indptr, edges.indices, starts, settings.length, 1 / settings.p, 1 / settings.q, rng)


@numba.njit(cache=True)
def _walk(
    first_edge: np.ndarray,
    targets: np.ndarray,
    starts: np.ndarray,
    length: int,
    back: float,
    outward: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Rejection sampling, since node2vec's table for each edge exhausts memory on hubs."""
    walks = np.empty((len(starts), length), np.int32)
    ceiling = max(1.0, outward)
    for row, node in enumerate(starts):
        walks[row, 0] = previous = node
        for position in range(1, length):
            options = targets[first_edge[node] : first_edge[node + 1]]
            beside = targets[first_edge[previous] : first_edge[previous + 1]]
            chosen = options[int(rng.random() * len(options))]
            while position > 1 and len(options) > 1:
                # The way back has a slot of its own, so that a small p does not get the rest rejected.
                if rng.random() * (back + ceiling * (len(options) - 1)) < back:
                    chosen = previous
                    break
                slot = int(rng.random() * (len(options) - 1))
                chosen = options[slot] if options[slot] != previous else options[-1]
                if outward == 1:
                    break
                place = np.searchsorted(beside, chosen)
                stays_near = place < len(beside) and beside[place] == chosen
                if rng.random() * ceiling < (1.0 if stays_near else outward):
                    break
            walks[row, position] = chosen
            previous, node = node, chosen
    return walks
