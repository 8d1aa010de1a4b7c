"""The blend as a stacker: it reads other stackers' probabilities."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from linkstack.common.components.fitting import Fitting
from linkstack.common.settings import Section, distinct
from linkstack.stackers.interface import Predict, Record, Stacker


class BlendStacker(Stacker):
    """Adds its members' log-odds, with weights fitted to their out-of-fold scores. No weight is negative."""

    name = "blend"

    class Settings(Section):
        """The names of the stackers whose probabilities are blended."""

        members: Annotated[list[str], Field(min_length=2), AfterValidator(distinct)] = Field(
            default=["lightgbm", "neural"]
        )

    @property
    def members(self) -> list[str]:
        return self.settings.members

    def fit(self, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Record:
        from linkstack.stackers.blend.weights import Blend

        return Blend.fit(table, labels)._asdict()

    def load(self, record: Record) -> Predict:
        from linkstack.stackers.blend.weights import Blend

        return Blend(**record).predict
