"""A base model with what all of them share: scaled features, priors for rare terms, and the conditional variant."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from linkstack.companions.proteins.ontology import Ontology, most_frequent
from linkstack.companions.proteins.targets import priors
from linkstack.core.nn.scaling import Scaler
from linkstack.stackers.folds import Fit, Model


class Recipe(NamedTuple):
    """How a base model is fitted, and to how many terms. A `conditional` one learns each term given a true parent."""

    fit: Fit
    terms: int  # the most frequent ones are trained
    conditional: bool


class BaseModel(NamedTuple):
    """A fitted first-stage model. It predicts the most frequent terms, and gives each of the others its prior."""

    scaling: Scaler
    model: Model
    trained: np.ndarray
    priors: np.ndarray
    finish: Callable[[np.ndarray], np.ndarray]

    @classmethod
    def fit(cls, features: np.ndarray, targets: np.ndarray, recipe: Recipe, ontology: Ontology) -> Self:
        """Scale the features and fit the recipe's model. `targets` is proteins x terms, with NaN for unknown."""
        trained = most_frequent(np.nansum(targets, axis=0), recipe.terms)
        if recipe.conditional:
            targets = np.where(ontology.has_true_parent(np.nan_to_num(targets)), targets, np.nan)
        scaling = Scaler.by_rank(features)
        model = recipe.fit(scaling.apply(features), targets.take(trained, axis=1))
        finish = ontology.from_conditional if recipe.conditional else np.asarray
        return cls(scaling, model, trained, priors(targets), finish)

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Give each row of unscaled features a probability for every term, as proteins x terms."""
        scores = np.tile(self.priors, (len(features), 1))
        scores[:, self.trained] = self.model.predict(self.scaling.apply(features))
        return self.finish(scores)
