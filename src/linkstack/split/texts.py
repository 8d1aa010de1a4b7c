"""A training graph's own TF-IDF vectors, whose words and weights come only from the papers that it knows."""

import numpy as np

from linkstack.common.read.text import text_vectors
from linkstack.common.settings import TextSettings


def refitted_vectors(texts: list[str], width: int, unwritten: np.ndarray) -> np.ndarray:
    """A row of `width` numbers for each text, and a last of zeros. An `unwritten` paper gets zeros too."""
    known = np.setdiff1d(np.flatnonzero(list(map(bool, texts))), unwritten)
    fitted = text_vectors([texts[paper] for paper in known], TextSettings(dim=width), "cpu")
    vectors = np.zeros((len(texts) + 1, width), np.float32)
    vectors[known, : fitted.shape[1]] = fitted
    return vectors
