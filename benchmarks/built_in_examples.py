"""What the built-in weights are fitted to: lists from a collection's past, labelled by what was cited next."""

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
from linkstack.recommend.built_in import CONFIG
from linkstack.recommend.query import Task
from linkstack.recommend.rerank import labelled
from linkstack.recommend.rerank.labelled import LabelledQueries
from linkstack.recommend.rerank.learning import examples
from linkstack.recommend.rerank.two_stage import TwoStageModel, places_in_list
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.stackers.interface import Fitted
from linkstack.stackers.ranker import RankerSettings, RankerStacker

PERIODS, NEGATIVES, K = 3, 60, 20
ROUNDS = 3  # how often one work serves, with other parts left out


class Described(NamedTuple):
    """The candidates of some queries of one task."""

    task: Task
    columns: list[str]
    table: np.ndarray
    labels: np.ndarray
    lists: np.ndarray  # each row's query
    answers: np.ndarray  # how many each query has, whether or not they are among its candidates


def described_period(
    whole: Graph,
    number: int,
    most: int,
    rng: np.random.Generator,
    negatives: int = NEGATIVES,
    years: float | None = None,
) -> Iterator[Described]:
    """Queries about a period, counted from the last, or about random works where the dates give no periods."""
    with suppress(InputError):  # there is nothing to hold out
        split = draw_split(whole, Holdout("time", number=number, period=years))
        graph = split.known
        numbers = split.numbering or (np.arange(whole.n_authors - 1), np.arange(whole.n_papers - 1))
        works = labelled.of_works(graph, whole, split.works, numbers, vectors=False)
        people = _distinct(graph, labelled.of_authors(graph, split.held_out, numbers[0]))
        queries: list[tuple[Task, LabelledQueries]] = []
        if len(works.owners):
            drafts = works.repeated(min(most, ROUNDS * len(works.owners)), rng)
            queries.append(("drafts", labelled.unfinished(drafts, rng)))
        if len(people.owners):
            queries.append(("authors", people.at_most(most // 4, rng)))
            queries.append(("readers", _as_whole_libraries(graph, people.at_most(most // 3, rng))))
            queries.append(("readers", labelled.as_libraries(graph, people.at_most(most // 4, rng), rng)))
        for task, asked in queries:
            if (found := examples(TwoStageModel(graph, CONFIG, {}), asked, negatives, rng)).labels.any():
                table, names = np.vstack(list(map(as_table, found.columns))), list(found.columns[0])
                yield Described(task, names, table, found.labels, found.pairs[:, 0], degrees(asked.answers))


def fit_weights(parts: Sequence[Described], settings: RankerSettings, seed: int) -> Fitted:
    from linkstack.stackers.ranker.training import fit_ranker  # torch is slow to import

    table, labels = np.vstack([each.table for each in parts]), np.concatenate([each.labels for each in parts])
    lists = np.concatenate([each.lists.astype(np.int64) + (number << 32) for number, each in enumerate(parts)])
    ranker = fit_ranker(table, labels, settings, Fitting(seed, lists=lists))
    return Fitted(RankerStacker(settings), parts[0].columns, ranker.to_record())


def recalls(described: Described, weights: Fitted) -> np.ndarray:
    """Each query's recall at K."""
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
