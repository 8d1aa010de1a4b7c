"""A finished stage 2: one saved stacker, or several and their blend."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from linkstack.core.files import FilePath, load_record
from linkstack.stackers.blend import Blend
from linkstack.stackers.interface import Fitted

ALMOST_CERTAIN = np.nextafter(1.0, 0)


class FinalStage(NamedTuple):
    members: list[Fitted]
    blend: Blend | None

    @classmethod
    def join(cls, members: Sequence[FilePath], blend: Sequence[FilePath]) -> Self:
        return cls([Fitted.load(path) for path in members], Blend(**load_record(blend[0])) if blend else None)

    def to_record(self) -> dict[str, Any]:
        blend = self.blend._asdict() if self.blend else None
        return {"members": [member.to_record() for member in self.members], "blend": blend}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(list(map(Fitted.from_record, record["members"])), record["blend"] and Blend(**record["blend"]))

    def predict(self, table: np.ndarray, columns: list[str]) -> np.ndarray:
        """Probabilities below 1, which is kept for what is known."""
        each = np.column_stack([member.predict(table, columns) for member in self.members])
        return np.minimum(self.blend.predict(each) if self.blend else each[:, 0], ALMOST_CERTAIN)
