from fractions import Fraction
from math import comb, floor

import numpy as np
import pytest

from linkstack.papers.recommend.stopping import chance_of_short_recall


def as_published(included, left):
    """Every run of the latest decisions, in exact arithmetic."""
    chances = []
    for size in range(1, len(included) + 1):
        found, unread = sum(included[-size:]), left + size
        relevant = floor(sum(included) / Fraction(95, 100) - sum(included[:-size]) + 1)
        if relevant - found > left:
            return 0
        ways = sum(comb(relevant, k) * comb(unread - relevant, size - k) for k in range(found + 1))
        chances.append(ways / comb(unread, size))
    return min(chances)


def test_the_p_value_is_the_published_one():
    rng = np.random.default_rng(0)
    for _ in range(60):
        count, left = rng.integers(1, 120), int(rng.integers(60))
        included = [True, *(rng.random(count) < np.linspace(1, -0.5, count)).tolist()]
        assert chance_of_short_recall(included, left) == pytest.approx(as_published(included, left))


def test_with_nothing_found_it_stops_only_at_the_end():
    assert [chance_of_short_recall(*given) for given in (([], 5), ([False] * 99, 1), ([False], 0))] == [1, 1, 0]
