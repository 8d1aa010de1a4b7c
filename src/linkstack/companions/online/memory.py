"""What the stream has shown of one categorical column: each value, and the last row that had it."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd


class Memory(NamedTuple):
    """The values that one categorical column has had so far, each with the last row that had it."""

    values: list[str]  # a value's code is its place here, so the list only ever grows
    last: list[list[float | None]]  # for each: that row's position, where the next row's is 0, and then its numbers

    def advanced(self, values: pd.Series, numbers: np.ndarray) -> tuple[Self, np.ndarray, np.ndarray, np.ndarray]:
        """Read the next rows, and return the memory after them and three arrays with an entry for each row.

        These are its code, the rows since its value last occurred, and that row's numbers. The last two are NaN for a
        new value.
        """
        known, positions = len(self.values), np.arange(len(values))
        codes, distinct = pd.factorize(pd.concat([pd.Series(self.values, dtype="string"), values]))
        earlier = np.array(self.last, float).reshape(known, 1 + numbers.shape[1])
        stream = pd.DataFrame(np.vstack([earlier, np.column_stack([positions, numbers])]), index=codes)
        previous = stream.groupby(level=0).shift().to_numpy()[known:]
        last = stream.groupby(level=0).tail(1).sort_index().to_numpy(copy=True)
        last[:, 0] -= len(values)
        after = type(self)(distinct.tolist(), pd.DataFrame(last).to_numpy(object, na_value=None).tolist())
        return after, codes[known:], positions - previous[:, 0], previous[:, 1:]
