"""Random streams derived from names, so that no job's draws depend on another's."""

import zlib

import numpy as np


def named_rng(*parts: int | str) -> np.random.Generator:
    """Make a random generator whose draws depend only on these seeds and names, in this order."""
    return np.random.default_rng([zlib.crc32(part.encode()) if isinstance(part, str) else part for part in parts])
