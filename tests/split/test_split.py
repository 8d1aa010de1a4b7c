from collections import Counter

import numpy as np
import pandas as pd
import pytest

from helpers import split_links
from linkstack.common.errors import InputError
from linkstack.split.holdouts import Holdout


def counted(pairs):
    return Counter(map(tuple, pairs.tolist()))


def test_the_training_rows_are_those_of_the_published_sample(world):
    split = split_links(world.train, (120, 900), Holdout())
    assert counted(split.train_rows) == counted(pd.DataFrame(world.train).sample(frac=0.9, random_state=202).to_numpy())
    assert counted(split.train_rows) + counted(split.val_pairs[split.val_labels == 1]) == counted(world.train)


def test_the_competitions_size_gives_the_published_counts():
    links = np.random.default_rng(0).integers((6611, 79_937), size=(682_421, 2), dtype=np.int32)
    split = split_links(links, (6611, 79_937), Holdout())
    assert (len(split.train_rows), len(split.val_pairs), split.val_labels.sum()) == (614_179, 136_484, 68_242)


def test_negatives_are_non_links_in_range_and_fixed_by_the_seed(world):
    first, again, other = (split_links(world.train, (120, 900), Holdout(seed=seed)) for seed in (1, 1, 2))
    negatives = first.val_pairs[first.val_labels == 0]
    assert not counted(negatives) & counted(world.train)
    assert (negatives >= 0).all() and (negatives < (120, 900)).all()
    assert np.array_equal(first.val_pairs, again.val_pairs) and not np.array_equal(first.val_pairs, other.val_pairs)


@pytest.mark.parametrize(("unit", "shared"), [("row", True), ("pair", False)])
def test_only_a_split_by_row_leaves_a_held_out_pair_in_the_graph(world, unit, shared):
    split = split_links(world.train, (120, 900), Holdout(unit))
    assert bool(counted(split.train_rows) & counted(split.val_pairs)) == shared


@pytest.mark.parametrize("unit", ["row", "pair"])
def test_ten_masks_hold_out_every_row_or_pair_exactly_once(world, unit):
    holdouts = [split_links(world.train, (120, 900), Holdout(unit, number=holdout)) for holdout in range(10)]
    rows = world.train if unit == "row" else np.unique(world.train, axis=0)
    assert sum((counted(holdout.val_pairs[holdout.val_labels == 1]) for holdout in holdouts), Counter()) == counted(
        rows
    )


def test_a_complete_graph_is_refused():
    with pytest.raises(InputError, match="no non-links"):
        split_links(np.argwhere(np.ones((10, 12))), (10, 12), Holdout())
