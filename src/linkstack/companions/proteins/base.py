"""A base model with what all of them share: priors for rare terms, and the conditional variant."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from linkstack.companions.proteins.ontology import most_frequent
from linkstack.companions.proteins.settings import Condition
from linkstack.companions.proteins.targets import Targets, priors
from linkstack.stackers.folds import Model

Fit = Callable[[np.ndarray, Targets], Model]


class BaseModel(NamedTuple):
    """A fitted first-stage model. It predicts the most frequent terms, and gives each of the others its prior."""

    model: Model
    trained: np.ndarray
    priors: np.ndarray
    finish: Callable[[np.ndarray], np.ndarray]

    @classmethod
    def fit(cls, features: np.ndarray, targets: Targets, fit: Fit, terms: int, condition: Condition | None) -> Self:
        """Fit a model to the `terms` most frequent. With a `condition`, it learns a term only where that holds."""
        trained = most_frequent(targets.counts, terms)
        if condition == "rarest_parent":
            targets = replace(targets, ontology=targets.ontology.by_rarest_parents(targets.counts))
        targets = replace(targets, conditional=bool(condition))
        finish = targets.ontology.from_conditional if condition else np.asarray
        return cls(fit(features, targets.of_terms(trained)), trained, priors(targets), finish)

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Give each row of scaled features a probability for every term, as proteins x terms."""
        scores = self.model.predict(features)
        if len(self.trained) < len(self.priors):
            scores, trained_scores = np.tile(self.priors, (len(features), 1)), scores
            scores[:, self.trained] = trained_scores
        return self.finish(scores)
