"""Lists of (author, paper) pairs: int32 arrays with two columns."""

from collections.abc import Callable

import numpy as np

from linkstack.common.errors import InputError

PAIR_COLUMNS = ("author", "paper")
DRAWING_ROUNDS = 100
MIRRORED = 0.98  # of the edges. Where a tenth were taken out for a test, a reverse is fair evidence
NO_NON_LINKS = "nearly every author is linked to every paper, so there are no non-links to validate on"


def keys_of(pairs: np.ndarray) -> np.ndarray:
    """One integer per pair, which sorts by author and then by paper."""
    return pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]


def distinct_pairs(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs in author order, and where among them each given pair is."""
    keys, rows = np.unique(keys_of(pairs), return_inverse=True)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32), rows.astype(np.int32)


def is_among(pairs: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each of `pairs`, whether it is also a row of `others`."""
    return membership(others)(pairs)


def membership(others: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """`is_among` for many calls, which sorts `others` only once."""
    in_order = np.append(np.sort(keys_of(others)), np.iinfo(np.int64).max)
    return lambda pairs: in_order[np.searchsorted(in_order, keys := keys_of(pairs))] == keys


def is_mirrored(edges: np.ndarray) -> bool:
    """Whether nearly every edge between nodes of one kind is also listed the other way round."""
    return bool(len(edges)) and bool(is_among(edges[:, ::-1], edges).mean() >= MIRRORED)


def draw_non_links(
    links: np.ndarray, authors: np.ndarray, papers: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` pairs that are not among `links`, drawn uniformly from `authors` and from `papers`."""
    found = np.empty((0, 2), np.int32)
    for _ in range(DRAWING_ROUNDS):
        places = rng.integers((len(authors), len(papers)), size=(2 * count, 2), dtype=np.int32)
        drawn = np.column_stack([authors[places[:, 0]], papers[places[:, 1]]]).astype(np.int32)
        found = np.vstack([found, drawn[~is_among(drawn, links)]])
        if len(found) >= count:
            return found[:count]
    raise InputError(NO_NON_LINKS)
