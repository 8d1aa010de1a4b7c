"""When to stop screening: the hypergeometric test of Callaghan and Müller-Hansen (Systematic Reviews, 2020)."""

from collections.abc import Sequence

import numpy as np

RECALL, CONFIDENCE = 95, 95  # per cent


def chance_of_short_recall(included: Sequence[bool], left: int) -> float:
    """The p-value of the hypothesis that under RECALL of the relevant records are found, with `left` still unread.

    Each run of the latest decisions is taken as a random sample of what was unread before it. If so many relevant
    records remained, would the sample have held so few? A ranking finds them sooner still, so this is cautious.
    """
    from scipy.stats import hypergeom

    if not any(included):
        return 1.0 if left else 0.0
    missed = sum(included) * 100 // RECALL + 1 - sum(included)  # the fewest that make the recall too low
    if missed > left:
        return 0.0
    latest_first = np.array(included[::-1])
    # Each further no makes a sample more telling, so only the runs that end just before a yes need testing.
    sizes = np.append(np.flatnonzero(latest_first), len(latest_first))
    found = np.arange(len(sizes))
    return float(hypergeom.cdf(found, left + sizes, missed + found, sizes).min())
