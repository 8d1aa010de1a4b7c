"""Boosted trees that serve all terms at once, by the method of SketchBoost (Iosipoi and Vakhrushev, 2022)."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.tree import ExtraTreeRegressor

from linkstack.common.matrices import count_matrix
from linkstack.common.progress import progress
from linkstack.common.store.arrays import chunks_of
from linkstack.companions.proteins.settings import TreeSettings
from linkstack.companions.proteins.targets import CHUNK_ROWS, AnyTargets, prior_log_odds

UNKNOWN = -1
CACHED_ROWS = 64  # so few that their thousands of terms stay in the processor's cache


class SketchedTrees(NamedTuple):
    """Boosted trees that each serve all the terms.

    A tree is grown on a few random projections of the gradients. Its leaves then get a Newton step for each term.
    """

    start: np.ndarray
    trees: list[tuple[ExtraTreeRegressor, np.ndarray]]  # with its steps, as leaves x terms

    @classmethod
    def fit(cls, features: np.ndarray, targets: AnyTargets, settings: TreeSettings, rng: np.random.Generator) -> Self:
        """Boost from the terms' prior log-odds. `targets` is proteins x terms, and its NaNs do not count."""
        model, (proteins, terms) = cls(prior_log_odds(targets), []), targets.shape
        log_odds, given = np.tile(model.start, (proteins, 1)), _as_codes(targets)
        for _ in progress(range(settings.trees), "trees"):
            rows = (
                np.sort(rng.permutation(proteins)[: settings.rows]) if proteins > settings.rows else np.arange(proteins)
            )
            residuals, curvatures = _derivatives(log_odds, given, rows)
            tree = ExtraTreeRegressor(
                max_depth=settings.depth,
                min_samples_leaf=settings.min_leaf,
                max_features=settings.column_sampling,
                random_state=int(rng.integers(2**31)),
            )
            sketch = residuals @ rng.standard_normal((terms, settings.sketch), np.float32)
            leaves = _leaves(tree.fit(np.asfortranarray(features[rows]), sketch), features)
            members = count_matrix(np.column_stack([leaves[rows], range(len(rows))]), tree.get_n_leaves(), len(rows))
            steps = settings.learning_rate * (members @ residuals) / (members @ curvatures + settings.reg_lambda)
            _add_steps(log_odds, steps, leaves)
            model.trees.append((tree, steps))
        return model

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Give each protein a probability for each term of the fit, as proteins x terms."""
        log_odds = np.tile(self.start, (len(features), 1))
        for tree, steps in self.trees:
            _add_steps(log_odds, steps, _leaves(tree, features))
        return _sigmoid(log_odds)


def _as_codes(targets: AnyTargets) -> np.ndarray:
    codes = np.empty(targets.shape, np.int8)
    for chunk in chunks_of(len(codes), CHUNK_ROWS):
        codes[chunk] = np.where(np.isnan(values := targets[chunk]), UNKNOWN, values)
    return codes


def _derivatives(log_odds: np.ndarray, given: np.ndarray, rows: np.ndarray) -> np.ndarray:
    found = np.empty((2, len(rows), given.shape[1]), np.float32)
    for chunk in chunks_of(len(rows), CACHED_ROWS):
        codes = given[rows[chunk]]
        scores = _sigmoid(log_odds[rows[chunk]]) * (codes != UNKNOWN)
        found[0, chunk], found[1, chunk] = (codes == 1) - scores, scores * (1 - scores)
    return found


def _leaves(tree: ExtraTreeRegressor, features: np.ndarray) -> np.ndarray:
    """Numbered among the leaves alone."""
    return (np.cumsum(tree.tree_.children_left < 0) - 1)[tree.apply(features, check_input=False)]


def _add_steps(log_odds: np.ndarray, steps: np.ndarray, leaves: np.ndarray) -> None:
    for chunk in chunks_of(len(leaves), CACHED_ROWS):
        log_odds[chunk] += steps[leaves[chunk]]


def _sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds.clip(-30, 30)))
