"""Tune the built-in weights to one collection's own past, and keep them only where a backtest favours them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.common.matrices import degrees
from linkstack.common.store.arrays import as_table
from linkstack.graph import Graph
from linkstack.graph.queries import Queries
from linkstack.recommend.built_in import CONFIG, built_in_weights
from linkstack.recommend.query import Task
from linkstack.recommend.rerank import labelled
from linkstack.recommend.rerank.labelled import LabelledQueries
from linkstack.recommend.rerank.learning import examples
from linkstack.recommend.rerank.two_stage import TwoStageModel, places_in_list
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.split.periods import FEWEST_LINKS
from linkstack.stackers.interface import Fitted
from linkstack.stackers.ranker import RankerSettings, RankerStacker
from linkstack.stackers.ranker.model import Ranker

PERIODS, NEGATIVES, K = 3, 60, 20
MOST_DRAFTS, ROUNDS = 900, 3  # in a period, and how often one work serves, with other parts left out
FEWEST_LISTS = 20  # to judge by
TUNING = RankerSettings(epochs=3, learning_rate=0.002, min_batches=10)


class Described(NamedTuple):
    """The candidates of some questions of one task."""

    task: Task
    columns: list[str]
    table: np.ndarray
    labels: np.ndarray
    lists: np.ndarray  # each row's question
    answers: np.ndarray  # how many each question has, whether or not they are among its candidates


class Backtest(NamedTuple):
    """Recall at K in the last period, for one task."""

    lists: int
    built_in: float
    tuned: float
    standard_error: float  # of the difference

    @property
    def favours_tuning(self) -> bool:
        """Whether the gain is more than chance would give. The built-in weights know several fields."""
        return self.lists >= FEWEST_LISTS and self.tuned - self.built_in > self.standard_error


def tune(whole: Graph, seed: int) -> tuple[Fitted | None, dict[Task, Backtest]]:
    """Weights that have learned from all periods, if any backtest favours them. There is none with too little data."""
    if len(whole.link_rows) < FEWEST_LINKS:
        return None, {}
    rng = np.random.default_rng(seed)
    last = list(described_period(whole, 0, MOST_DRAFTS, rng, negatives=CONFIG.candidates))
    earlier = [each for number in range(1, PERIODS) for each in described_period(whole, number, MOST_DRAFTS, rng)]
    if not (last and earlier):
        return None, {}
    trial, backtests = fit_weights(earlier, TUNING, seed, built_in_weights()), {}
    for task in dict.fromkeys(each.task for each in last):
        own = [each for each in last if each.task == task]
        before, after = (
            np.concatenate([recalls(each, weights) for each in own]) for weights in (built_in_weights(), trial)
        )
        error = float((after - before).std() / np.sqrt(len(before)))
        backtests[task] = Backtest(len(before), float(before.mean()), float(after.mean()), error)
    if not any(backtest.favours_tuning for backtest in backtests.values()):
        return None, backtests
    return fit_weights([*(_sampled(each, rng) for each in last), *earlier], TUNING, seed, built_in_weights()), backtests


def described_period(
    whole: Graph,
    number: int,
    most: int,
    rng: np.random.Generator,
    negatives: int = NEGATIVES,
    years: float | None = None,
) -> Iterator[Described]:
    """Questions about a period, counted from the last, or about random works where the dates give no periods."""
    with suppress(InputError):  # there is nothing to hold out
        split = draw_split(whole, Holdout("time", number=number, period=years))
        graph = split.known
        numbers = split.numbering or (np.arange(whole.n_authors - 1), np.arange(whole.n_papers - 1))
        works = labelled.of_works(graph, whole, split.works, numbers, vectors=False)
        people = _distinct(graph, labelled.of_authors(graph, split.held_out, numbers[0]))
        questions: list[tuple[Task, LabelledQueries]] = []
        if len(works.owners):
            drafts = works.repeated(min(most, ROUNDS * len(works.owners)), rng)
            questions.append(("drafts", labelled.unfinished(drafts, rng)))
        if len(people.owners):
            questions.append(("authors", people.at_most(most // 4, rng)))
            questions.append(("readers", _as_whole_libraries(graph, people.at_most(most // 3, rng))))
            questions.append(("readers", labelled.as_libraries(graph, people.at_most(most // 4, rng), rng)))
        for task, asked in questions:
            if (found := examples(TwoStageModel(graph, CONFIG, {}), asked, negatives, rng)).labels.any():
                table, names = np.vstack(list(map(as_table, found.columns))), list(found.columns[0])
                yield Described(task, names, table, found.labels, found.pairs[:, 0], degrees(asked.answers))


def fit_weights(parts: Sequence[Described], settings: RankerSettings, seed: int, start: Fitted | None = None) -> Fitted:
    """From the weights in `start`, or else from none."""
    from linkstack.stackers.ranker.training import fit_ranker  # torch is slow to import

    table, labels = np.vstack([each.table for each in parts]), np.concatenate([each.labels for each in parts])
    lists = np.concatenate([each.lists.astype(np.int64) + (number << 32) for number, each in enumerate(parts)])
    first = Ranker.from_record(start.model) if start else None
    ranker = fit_ranker(table, labels, settings, Fitting(seed, lists=lists), first)
    return Fitted(RankerStacker(settings), parts[0].columns, ranker.to_record())


def recalls(described: Described, weights: Fitted) -> np.ndarray:
    """Each question's recall at K."""
    order = np.lexsort([-weights.predict(described.table, described.columns), described.lists])
    top = order[places_in_list(described.lists[order]) <= K]
    return np.bincount(described.lists[top], described.labels[top], len(described.answers)) / described.answers


def _distinct(graph: Graph, people: LabelledQueries) -> LabelledQueries:
    """The co-authors of one work would all ask the same."""
    own = graph.own_papers[people.queries.author].sign()
    firsts = np.sort(np.unique(own @ np.random.default_rng(0).random(graph.n_papers), return_index=True)[1])
    return people.only(firsts[degrees(own)[firsts] > 0])


def _as_whole_libraries(graph: Graph, people: LabelledQueries) -> LabelledQueries:
    libraries = graph.own_papers[people.queries.author].sign()
    return people._replace(queries=Queries.of_drafts(graph, len(people.owners), references=libraries))


def _sampled(described: Described, rng: np.random.Generator) -> Described:
    kept = (described.labels > 0) | (rng.random(len(described.labels)) < NEGATIVES / CONFIG.candidates)
    return described._replace(table=described.table[kept], labels=described.labels[kept], lists=described.lists[kept])
