"""The report gives no figure that it cannot stand behind."""

import numpy as np

from linkstack.evaluation.report.accuracy import f1_by_degree
from linkstack.evaluation.report.backtest import backtest_cards
from linkstack.evaluation.report.headline import headline
from linkstack.split.holdouts import LEAK_THROUGH_WORKS

METRICS = {"metric": "f1", "oof_f1": 0.97, "oof_f1_unseen": 0.76, "oof_auc_unseen": 0.8, "warnings": []}
LISTS = {"k": 20, "authors": 200, "recall": 0.3, "ndcg": 0.2, "warnings": []}


def test_the_headline_is_not_the_f1_that_repeats_flatter():
    sentence, figures = headline(METRICS, LISTS, [])
    assert sentence.startswith("On held-out pairs, the model ranks a link above a non-link 80.0% of the time")
    assert sorted(figures.values()) == [0.2, 0.3, 0.76, 0.8]


def test_a_figure_that_a_warning_calls_too_high_or_that_is_in_doubt_is_left_out():
    leak = {"warnings": [LEAK_THROUGH_WORKS]}
    assert headline(METRICS | leak, LISTS | leak, [])[1] == {}
    expected = {"f1": 0.99, "auc": 0.99, "doubt": "they are odd", "resembles_test": False, "judged_by": "holdouts"}
    sentence, figures = headline(METRICS | {"expected": expected}, LISTS, [])
    assert "is not known" in sentence and "they are odd" in sentence and sorted(figures.values()) == [0.2, 0.3]


def test_a_backtest_of_nine_authors_gives_no_figure():
    backtest = LISTS | {"authors": 9, "known_until": "2020-07", "methods": {"linkstack": {"recall": 0.3}}}
    assert 0.3 not in headline(METRICS, backtest, [])[1].values()
    (card,) = backtest_cards(backtest)
    assert "Only 9 of the known authors" in card and "0.3" not in card


def test_a_band_with_no_links_has_no_f1():
    bands = f1_by_degree(np.array([False, True, True]), np.array([True, True, False]), np.array([0, 5, 5]))
    np.testing.assert_allclose(bands["F1"], [np.nan, 2 / 3])
