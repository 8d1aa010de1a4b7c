"""What a model's settings are chosen on: a split of those links that no figure of the comparison is measured on."""

import logging
from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse
from linkstack.common.seeds import named_rng
from linkstack.data.pairs import is_among
from linkstack.evaluation.compare.judging import listed_for
from linkstack.evaluation.compare.models import ComparedModel
from linkstack.evaluation.list_quality import list_quality
from linkstack.graph import Graph
from linkstack.recommend.rerank.labelled import of_authors
from linkstack.scoring.measures import measure
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.split.twins import without_twins
from linkstack.split.validation_pairs import validation_pairs
from linkstack.split.works import without_works

log = logging.getLogger(__name__)
MOST_AUTHORS = 2000
TUNING_SEED = 0


def never_judged(whole: Graph, holdouts: Sequence[Holdout]) -> Graph:
    """What the training graphs of all these holdouts know. Of several dates, that is the earliest."""
    splits = [draw_split(whole, holdout) for holdout in holdouts]
    first = min(splits, key=lambda one: one.known.n_papers + (len(one.known.link_rows) if one.period else 0))
    if first.kind == "time":
        return first.known
    alike = [one for one in splits if one.known.n_papers == first.known.n_papers]
    if first.kind == "work":
        works = np.concatenate([one.works for one in alike])
        own_numbers = np.searchsorted(first.numbering.papers, works) if first.numbering else works
        return without_works(first.known, own_numbers)[0]
    known, counts = first.known, reduce(Sparse.minimum, (one.known.link_counts for one in alike))
    repeat = pd.DataFrame(known.link_rows).groupby([0, 1]).cumcount().to_numpy()
    kept = repeat < counts[tuple(known.link_rows.T)]
    dates = known.link_dates[kept] if len(known.link_dates) else known.link_dates
    return without_twins(known.changed(link_rows=known.link_rows[kept], link_dates=dates), whole)


class TuningSplit:
    """Measures a model at each of `tasks`, by the first metric of the table, on links that none of `holdouts` has."""

    def __init__(
        self, whole: Graph, holdouts: Sequence[Holdout], tasks: Sequence[str], k: int, metric: str = "f1"
    ) -> None:
        graph, holdout = never_judged(whole, holdouts), holdouts[0]._replace(seed=TUNING_SEED, backtest_from=None)
        if holdout.unit != "time" and 2 * len(graph.link_rows) < len(whole.link_rows):
            log.warning(
                "warning: so many seeds leave under half of the links to tune on, and other settings suit those"
            )
        split = draw_split(graph, holdout)
        self.graph, self.tasks, self.k, self.metric = split.known, tasks, k, metric
        labelled = of_authors(self.graph, split.held_out, np.arange(self.graph.n_authors))
        if not len(labelled.owners):
            raise InputError("there are too few links to tune on. Set compare: {trials: 0}, or use fewer seeds.")
        self.labelled = labelled.at_most(MOST_AUTHORS, named_rng("tuning"))
        if "pairs" in tasks:
            pairs, labels = validation_pairs(split, graph.link_rows, holdout)
            share = MOST_AUTHORS / len(labelled.owners)
            asked = (named_rng("tuning").random(self.graph.n_authors) < share)[pairs[:, 0]]
            asked &= ~is_among(pairs, self.graph.link_rows)
            self.pairs, self.labels = pairs[asked], labels[asked]

    def measure(self, model: ComparedModel) -> dict[str, float]:
        """The metric for `pairs`, and recall for `lists`."""
        return {task: self._of_pairs(model) if task == "pairs" else self._recall(model) for task in self.tasks}

    def _of_pairs(self, model: ComparedModel) -> float:
        return measure(self.metric, self.labels, model.scores(self.pairs), self.pairs[:, 0]) or 0

    def _recall(self, model: ComparedModel) -> float:
        links = np.column_stack(self.labelled.answers.tocoo().coords)
        return list_quality(listed_for(self.labelled, model.lists, self.k), links, self.k)["recall"]
