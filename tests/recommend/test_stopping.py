from fractions import Fraction
from math import comb, floor

import numpy as np
import pytest

from linkstack.recommend.feedback.stopping import chance_of_short_recall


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


def chance(included, left, marked_by_hand=0):
    sample = [(each, left + marked_by_hand + len(included) - place) for place, each in enumerate(included)]
    return chance_of_short_recall(sample, sum(included), left)


def test_the_p_value_is_the_published_one():
    rng = np.random.default_rng(0)
    for _ in range(60):
        count, left = rng.integers(1, 120), int(rng.integers(60))
        included = [True, *(rng.random(count) < np.linspace(1, -0.5, count)).tolist()]
        assert chance(included, left) == pytest.approx(as_published(included, left))


def test_with_nothing_found_it_stops_only_at_the_end():
    assert [chance(*given) for given in (([], 5), ([False] * 99, 1), ([False], 0))] == [1, 1, 0]


def test_records_that_were_marked_by_hand_after_the_sample_do_not_make_it_more_telling():
    included = [True] * 30 + [False] * 100
    assert (
        chance(included, 10) < 0.05 < chance(included, 10, marked_by_hand=500) == pytest.approx(chance(included, 510))
    )
    assert chance_of_short_recall([], 30, 10) == 1
