"""Boosted trees that serve all terms at once, by the method of SketchBoost (Iosipoi and Vakhrushev, 2022)."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit
from sklearn.tree import ExtraTreeRegressor

from linkstack.companions.proteins.settings import TreeSettings
from linkstack.companions.proteins.targets import prior_log_odds
from linkstack.core.matrices import count_matrix


class SketchedTrees(NamedTuple):
    """Boosted trees that each serve all the terms.

    A tree is grown on a few random projections of the gradients. Its leaves then get a Newton step for each term.
    """

    start: np.ndarray
    trees: list[tuple[ExtraTreeRegressor, np.ndarray]]  # with its steps, as nodes x terms

    @classmethod
    def fit(cls, features: np.ndarray, targets: np.ndarray, settings: TreeSettings, rng: np.random.Generator) -> Self:
        """Boost from the terms' prior log-odds. `targets` is proteins x terms, and its NaNs do not count."""
        counted, truth, by_column = ~np.isnan(targets), np.nan_to_num(targets), np.asfortranarray(features)
        model = cls(prior_log_odds(targets), [])
        log_odds = np.tile(model.start, (len(targets), 1))
        for _ in range(settings.trees):
            scores = 1 / (1 + np.exp(-log_odds.clip(-30, 30)))
            residuals, curvatures = (truth - scores) * counted, scores * (1 - scores) * counted
            sketch = residuals @ rng.standard_normal((targets.shape[1], settings.sketch), np.float32)
            tree = ExtraTreeRegressor(
                max_depth=settings.depth,
                min_samples_leaf=settings.min_leaf,
                max_features=settings.column_sampling,
                random_state=int(rng.integers(2**31)),
            )
            leaves = tree.fit(by_column, sketch).apply(features)
            members = count_matrix(np.column_stack([leaves, range(len(leaves))]), tree.tree_.node_count, len(leaves))
            steps = settings.learning_rate * (members @ residuals) / (members @ curvatures + settings.reg_lambda)
            log_odds += steps[leaves]
            model.trees.append((tree, steps))
        return model

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Give each protein a probability for each term of the fit, as proteins x terms."""
        return expit(sum((steps[tree.apply(features)] for tree, steps in self.trees), self.start))
