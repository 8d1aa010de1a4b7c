"""From scores to the probabilities of the test rows, whose share of links is seldom that of the holdouts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from linkstack.common.decisions import estimate_share
from linkstack.common.seeds import named_rng
from linkstack.scoring.rows import STRATA, Rows

SUREST = 16  # log-odds
MOST_KNOTS, ROWS_PER_KNOT = 8, 400
MOST_STEADY_ROWS, FOLDS = 50_000, 3  # which put the share's standard error near 0.002
DOUBTED = 2  # standard errors, within which a stratum's own share gives way to that of the leading one
LEADING_ROWS = 500  # with which the warm stratum leads. With fewer, the largest does
LEAST_EXPLAINED = 0.2  # of the labels' variance. With less, a slight drift of the scores would pass for another share
ODDS_STEP, MOST_STEPS = np.log(3) / 2, 12


class Calibrated(NamedTuple):
    """What the labelled rows say of the test rows."""

    chances: np.ndarray  # that each is a link
    shifts: np.ndarray  # for each stratum, the log-odds to add to a score so that it is a probability


def calibrate(
    labelled: Rows, test: Rows, seed: int, by_stratum: bool, rescored: np.ndarray | None = None
) -> Calibrated:
    """Each stratum has its own meaning of a score and its own share of links, which is found by EM prior adjustment.

    The shifts are rounded to whole steps, so that lists of about one share give the same probabilities. Unless
    `by_stratum`, all strata get the same one. `rescored` are scores, or NaN, from a graph like the labelled rows'.
    """
    chances, shifts, strata = np.empty(len(test.scores)), np.zeros(len(STRATA)), test.strata
    steady = _steady_probabilities(labelled, test, seed) if test.steady.shape[1] and len(strata) else None
    sizes = np.bincount(strata, minlength=len(STRATA))
    present = sorted(np.flatnonzero(sizes), key=lambda one: (one != 0 or sizes[0] < LEADING_ROWS, -sizes[one]))
    usual = None  # the first stratum's change of the log-odds, which the others follow unless their rows object
    for stratum in present:
        rows, known = strata == stratum, labelled.only(labelled.strata == stratum)
        if known.are_enough:
            meaning, before = _meaning(known), known.labels.mean()
        else:
            meaning, before = _log_odds, (known.labels.sum() + 1) / (len(known.labels) + 2)
        evidence = expit(log_odds := meaning(test.scores[rows]))
        if steady is not None and len(sampled := steady[rows & ~np.isnan(steady)]):
            evidence = sampled
        elif rescored is not None and len(sampled := rescored[rows & ~np.isnan(rescored)]):
            evidence = expit(meaning(sampled))
        if usual is None:
            share = estimate_share(evidence, before)
            usual = logit(share) - logit(before)
        elif known.are_enough and expit(meaning(known.scores)).var() >= LEAST_EXPLAINED * known.labels.var():
            own, followed = estimate_share(evidence, before), expit(logit(before) + usual)
            side = 1 if stratum == 2 else 0  # whose nodes are cold, and few
            noise = _share_variance(expit(meaning(known.scores)), known.pairs[:, side])
            noise += _share_variance(expit(log_odds + _shift_to(own, log_odds)), test.pairs[rows, side])
            share = followed + (own - followed) * max(1 - DOUBTED**2 * noise / ((own - followed) ** 2 + 1e-12), 0)
        else:
            share = expit(log_odds + usual).mean()
        chances[rows] = expit(log_odds + _shift_to(share, log_odds))
        shifts[stratum] = _shift_to(share, _log_odds(test.scores[rows]))
    if not by_stratum or not present:
        overall = _shift_to(chances.mean(), _log_odds(test.scores)) if present else 0
        return Calibrated(chances, np.full(len(STRATA), _in_steps(overall)))
    shifts[np.setdiff1d(STRATA, present)] = leading = shifts[present[0]]
    return Calibrated(chances, _in_steps(leading) + _in_steps(shifts - leading))


def shifted(scores: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Probabilities with these log-odds added. Where that is 0, the score stays exactly as it is."""
    return np.where(shifts == 0, scores, expit(logit(scores.astype(np.float64)) + shifts))


def rows_of_each_author(authors: np.ndarray) -> int | None:
    """How many rows every author has, if nearly all of many authors have the same number, and that is several."""
    counts = np.unique(authors, return_counts=True)[1]
    usual = int(np.median(counts))
    return usual if min(len(counts) / 10, usual) >= 5 and (counts == usual).mean() >= 0.95 else None


def with_one_link_each(chances: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """The chances in a list that leaves one link of each author out. Holdouts have more links of the busy authors."""
    odds = np.exp(_log_odds(chances))
    return odds / np.bincount(authors, odds)[authors]


def _share_variance(chances: np.ndarray, nodes: np.ndarray) -> float:
    """That of a share which is estimated from these rows. Those of one node are alike, so they count as a cluster."""
    share = chances.mean()
    slopes = (chances - share) / (share * (1 - share))
    return float(np.sum(np.bincount(nodes, slopes) ** 2) / (np.sum(slopes**2) ** 2 + 1e-30))


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return logit(scores.astype(np.float64)).clip(-SUREST, SUREST)


def _in_steps(shift: np.ndarray | float) -> np.ndarray:
    return np.clip(np.round(shift / ODDS_STEP), -MOST_STEPS, MOST_STEPS) * ODDS_STEP


def _shift_to(share: float, log_odds: np.ndarray) -> float:
    """What to add so that the mean probability is `share`."""
    low, high = -2.0 * SUREST, 2.0 * SUREST
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if expit(log_odds + middle).mean() < share else (low, middle)
    return middle


def _meaning(known: Rows) -> Callable[[np.ndarray], np.ndarray]:
    """From scores to the log-odds of a link, by a broken line that is fitted to the labelled rows. It may fall."""
    from sklearn.linear_model import LogisticRegression

    given = _log_odds(known.scores)
    knots = np.unique(np.quantile(given, np.linspace(0, 1, min(len(given) // ROWS_PER_KNOT, MOST_KNOTS) + 2)))

    def basis(log_odds: np.ndarray) -> np.ndarray:
        return np.column_stack([log_odds, *(np.interp(log_odds, knots, hat) for hat in np.eye(len(knots)))])

    model = LogisticRegression(solver="newton-cholesky").fit(basis(given), known.labels)
    return lambda scores: model.decision_function(basis(_log_odds(scores))).clip(-SUREST, SUREST)


def _steady_probabilities(labelled: Rows, test: Rows, seed: int) -> np.ndarray:
    """From a small model of the steady columns, for a sample of the test rows. The others get NaN."""
    from linkstack.stackers.blend.weights import Blend  # these are slow to import, and most runs need none
    from linkstack.stackers.folds import assign_folds, out_of_fold
    from linkstack.stackers.trees import BoosterSettings
    from linkstack.stackers.trees.boosting import Trees, boost

    rng, settings = named_rng(seed, "share"), BoosterSettings(leaves=15, reg_lambda=8, column_sampling=0.5, bins=63)
    learned, asked = (rng.permutation(len(rows.scores))[:MOST_STEADY_ROWS] for rows in (labelled, test))
    table, labels = np.vstack([labelled.steady[learned], test.steady[asked]]), labelled.labels[learned]
    folds = assign_folds(labels, FOLDS, seed)
    scores = out_of_fold(lambda rows, known: Trees(boost(rows, known, settings, seed)), table, labels, folds)[:, None]
    found = np.full(len(test.scores), np.nan)
    found[asked] = Blend.fit(scores[: len(labels)], labels).predict(scores[len(labels) :])
    return found
