"""A finished stage 2: one saved stacker, or several and their blend."""

from collections.abc import Sequence

import numpy as np

from linkstack.core.files import FilePath, load_record
from linkstack.stackers.blend import Blend
from linkstack.stackers.interface import Fitted

ALMOST_CERTAIN = np.nextafter(1.0, 0)


class FinalStage:
    def __init__(self, members: Sequence[FilePath], blend: Sequence[FilePath]) -> None:
        self.members = [Fitted.load(path) for path in members]
        self.blend = Blend(**load_record(blend[0])) if blend else None

    def predict(self, table: np.ndarray, columns: list[str]) -> np.ndarray:
        """Probabilities below 1, which is kept for what is known."""
        each = np.column_stack([member.predict(table, columns) for member in self.members])
        return np.minimum(self.blend.predict(each) if self.blend else each[:, 0], ALMOST_CERTAIN)
