"""Arrays within a JSON record. Small ones are lists, which people can read. As text, large ones would take minutes."""

from base64 import b64decode, b64encode
from typing import Any

import numpy as np

MOST_LISTED = 100_000


def packed(values: np.ndarray) -> Any:
    """Nested lists with None for NaN, or else the array's type, its shape and its bytes in Base64."""
    if values.size <= MOST_LISTED:
        return np.where(np.isnan(values), np.array(None), values).tolist()
    return {"dtype": values.dtype.str, "shape": list(values.shape), "base64": b64encode(values.tobytes()).decode()}


def unpacked(record: Any) -> np.ndarray:
    """The reverse of `packed`. Lists come back as float64."""
    if not isinstance(record, dict):
        return np.array(record, float)
    return np.frombuffer(b64decode(record["base64"]), record["dtype"]).reshape(record["shape"]).copy()
