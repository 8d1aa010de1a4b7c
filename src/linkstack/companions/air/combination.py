"""The blend of the median and the models, and a factor for each pollutant. Both are fitted to SMAPE on the holdout."""

from typing import Self

import numpy as np

from linkstack.common.decisions import fit_factors
from linkstack.companions.air.metric import concentrations, smape
from linkstack.companions.air.settings import POLLUTANTS
from linkstack.stackers.blend.weights import Adjusted, Blend

# Weather comes in spells, so a short holdout says little. It shares its say with equal weights and factors of 1.
# A factor needs far longer, since a bias in level comes and goes with the seasons.
WEIGHTS_PRIOR_DAYS, FACTORS_PRIOR_DAYS = 60, 730


class Combination(Adjusted):
    """A weighted mean of the models' forecasts on the log scale, and then a factor for each pollutant."""

    @classmethod
    def fit(cls, members: np.ndarray, answers: np.ndarray, days: float) -> Self:
        """Fit the weights and the factors to SMAPE. The fewer `days` the holdout has, the less they move.

        `members` is examples x steps x pollutants x models, on the log scale. `answers` are concentrations.
        """
        scored, trust = ~np.isnan(answers + members.sum(axis=-1)), days / (days + WEIGHTS_PRIOR_DAYS)
        members, answers, pollutants = members[scored], answers[scored], scored.nonzero()[-1]
        blend = Blend.fit_mean(members, lambda mean: smape(answers, concentrations(mean)) or 0, trust)
        blended = concentrations(blend.predict(members))
        factors = fit_factors(lambda own: smape(answers, blended * own[pollutants]) or 0, np.ones(len(POLLUTANTS)))
        factors **= days / (days + FACTORS_PRIOR_DAYS)
        return cls(blend, np.where(np.isin(range(len(POLLUTANTS)), pollutants), factors, 1).tolist())

    def forecast(self, members: np.ndarray) -> np.ndarray:
        """Turn the members' log-scale forecasts into concentrations, as examples x steps x pollutants."""
        return concentrations(self.blend.predict(members)) * self.factors
