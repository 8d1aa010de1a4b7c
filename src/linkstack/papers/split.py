"""Hold out some links, and mix them with as many non-links."""

from typing import NamedTuple

import numpy as np

from linkstack.core.errors import InputError
from linkstack.papers.pairs import distinct_pairs, is_among
from linkstack.papers.settings import SplitSettings

DRAWING_ROUNDS = 100


class Split(NamedTuple):
    train_rows: np.ndarray
    val_pairs: np.ndarray
    val_labels: np.ndarray


def split_links(links: np.ndarray, shape: tuple[int, int], settings: SplitSettings, seed: int, mask: int = 0) -> Split:
    """Mask 0 is the published split. Each further mask holds out another, disjoint, part of the same shuffle."""
    units = distinct_pairs(links)[1] if settings.unit == "pair" else np.arange(len(links))
    count = int(units.max()) + 1
    # The same draw as the published `DataFrame.sample(frac=0.9, random_state=seed)`.
    shuffled = np.random.RandomState(seed).permutation(count)
    first, last = (max(round((1 - masks * settings.held_out) * count), 0) for masks in (mask + 1, mask))
    held_out = np.isin(units, shuffled[first:last])
    if not held_out.any():
        raise InputError(f"config key split.held_out: {settings.held_out} of {count} links is none of them")

    rng = np.random.default_rng([seed, mask] if mask else seed)
    positives = links[held_out]
    pairs = np.vstack([positives, draw_non_links(links, shape, len(positives), rng)])
    order = rng.permutation(len(pairs))
    return Split(links[~held_out], pairs[order], (order < len(positives)).astype(np.int8))


def draw_non_links(links: np.ndarray, shape: tuple[int, int], count: int, rng: np.random.Generator) -> np.ndarray:
    found = np.empty((0, 2), np.int32)
    for _ in range(DRAWING_ROUNDS):
        drawn = rng.integers(shape, size=(2 * count, 2), dtype=np.int32)
        found = np.vstack([found, drawn[~is_among(drawn, links)]])
        if len(found) >= count:
            return found[:count]
    raise InputError("nearly every author is linked to every paper, so there are no non-links to validate on")
