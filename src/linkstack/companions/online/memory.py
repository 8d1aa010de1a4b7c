"""What the stream has shown of one categorical column: each value, and the last row that had it."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from linkstack.common.store.packing import packed, unpacked

MOST_TYPED = 1000  # values. More are codes, in which case may matter


class Memory(NamedTuple):
    """The values that one categorical column has had so far, each with the last row that had it."""

    values: pd.Series  # a value's code is its place here, so it only ever grows
    last: np.ndarray  # for each: that row's position, where the next row's is 0, and then its numbers

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """The reverse of `to_record`."""
        return cls(pd.Series(record["values"], dtype="string[pyarrow]"), unpacked(record["last"]))

    @classmethod
    def empty(cls) -> Self:
        """The memory before the first row."""
        return cls.from_record({"values": [], "last": []})

    def to_record(self) -> dict[str, Any]:
        """Return plain JSON values."""
        return {"values": self.values.tolist(), "last": packed(self.last)}

    def advanced(self, values: pd.Series, numbers: np.ndarray) -> tuple[Self, np.ndarray, np.ndarray, np.ndarray]:
        """Read the next rows, and return the memory after them and three arrays with an entry for each row.

        These are its code, the rows since its value last occurred, and that row's numbers. The last two are NaN for a
        new value.
        """
        known, positions = len(self.values), pd.Series(np.arange(len(values)))
        codes, distinct = pd.factorize(pd.concat([self.values, values.astype("string[pyarrow]")]))
        codes, rows = codes[known:], np.column_stack([positions, numbers])
        last = np.full((len(distinct), rows.shape[1]), np.nan)
        last[:known] = self.last.reshape(known, rows.shape[1])
        before = positions.groupby(codes).shift(fill_value=-1).to_numpy()
        previous = np.where(before[:, None] < 0, last[codes], rows[before])
        is_final = ~pd.Index(codes).duplicated(keep="last")
        last[codes[is_final]] = rows[is_final]
        last[:, 0] -= len(values)
        return type(self)(pd.Series(distinct), last), codes, rows[:, 0] - previous[:, 0], previous[:, 1:]

    def lookalikes(self, first_new: int) -> list[str]:
        """Two values that differ only in case, width or a full stop, of which one is new, or else an empty list."""
        if not first_new < len(self.values) <= MOST_TYPED:
            return []
        plain = self.values.str.normalize("NFKC").str.casefold().str.rstrip(".")
        repeats = plain[first_new:][plain.duplicated()[first_new:]]
        return [self.values[plain == repeats.iloc[0]].iloc[0], self.values[repeats.index[0]]] if len(repeats) else []
