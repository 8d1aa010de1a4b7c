"""A finished stage 2: one saved stacker, or several and their blend."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from linkstack.stackers.interface import Fitted, Record

ALMOST_CERTAIN = np.nextafter(1.0, 0)


class FinalStage(NamedTuple):
    """The stackers that read the columns and, if there are several, the one that reads their probabilities."""

    members: list[Fitted]
    blend: Fitted | None

    def to_record(self) -> Record:
        """Plain JSON values, which `from_record` reads."""
        blend = self.blend.to_record() if self.blend else None
        return {"members": [member.to_record() for member in self.members], "blend": blend}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], run_folder: Path = Path()) -> Self:
        """The reverse of `to_record`. A stacker of the user's own is imported from `run_folder`."""
        members = [Fitted.from_record(member, run_folder) for member in record["members"]]
        return cls(members, record["blend"] and Fitted.from_record(record["blend"], run_folder))

    def predict(self, table: np.ndarray, columns: list[str]) -> np.ndarray:
        """A probability for each row. All are below 1, which is kept for links that are known."""
        each = np.column_stack([member.predict(table, columns) for member in self.members])
        return np.minimum(self.blend.predict(each) if self.blend else each[:, 0], ALMOST_CERTAIN)
