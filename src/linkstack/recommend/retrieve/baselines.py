"""Well-known simple methods, which `compare` sets beside a new model. No preset uses them."""

import warnings
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from linkstack.common.components.component import MANY_THREADS
from linkstack.common.components.search import Range, Search
from linkstack.common.matrices import Sparse, degrees, inverse, row_normalised, scaled, transposed
from linkstack.common.settings import Section
from linkstack.common.store.arrays import chunks_of
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.decayed_edges import decayed_edges
from linkstack.graph.nearest import highest
from linkstack.graph.paths import hop
from linkstack.graph.peers import by_shared_readers
from linkstack.graph.queries import Queries
from linkstack.graph.timeline import FAST, faded, timeline_of
from linkstack.recommend.retrieve.candidates import QueryRetriever, Retriever, same_for_all

LARGEST_GRAM = 20_000  # rows, which take 1.6 GB
MOST_PATHS = 5000


class RP3beta(Retriever):
    """A random walk from a paper to a reader and on to a paper, damped by its popularity (Paudel et al., 2017)."""

    name = "rp3beta"

    class Settings(Section):
        """`alpha` is the power of each step's probability, and `beta` that of the popularity."""

        neighbours: PositiveInt = 200
        alpha: NonNegativeFloat = 1.0
        beta: NonNegativeFloat = 0.5
        normalised: bool = False  # whether each paper's neighbours weigh 1 in all

    search: ClassVar[Search] = {
        "neighbours": Range(20, 1000, log=True),
        "alpha": Range(0.0, 1.5),
        "beta": Range(0.0, 1.0),
        "normalised": [False, True],
    }

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        return hop(graph.history[authors], _walks(graph, self.settings))


@once_per_graph
def _walks(graph: Graph, settings: RP3beta.Settings) -> Sparse:
    from_paper, from_author = inverse(degrees(graph.readers)), inverse(degrees(graph.history))
    weights = from_paper**settings.alpha, from_author**settings.alpha, from_paper**settings.beta
    walks = by_shared_readers(graph.history, *weights, settings.neighbours)
    return row_normalised(walks) if settings.normalised else walks


class Ease(Retriever):
    """EASE: each paper's readers, rebuilt from all other papers' by ridge regression (Steck, 2019)."""

    name, threads = "ease", MANY_THREADS

    class Settings(Section):
        """The penalty on the squared weights."""

        l2: PositiveFloat = 100

    search: ClassVar[Search] = {"l2": Range(1.0, 5000.0, log=True)}

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        solved = _solve_ease(graph, self.settings.l2)
        own, scores = solved.links[authors], np.zeros((len(authors), graph.n_papers), np.float32)
        residuals = solved.inverse[authors] @ solved.links if solved.by_authors else own @ solved.inverse
        scores[:, solved.papers] = own.toarray() - residuals / solved.diagonal
        return highest(scores, count)


class _Solved(NamedTuple):
    """With X for the links and P = (X'X + l2)^-1, the scores are X - XP / diag(P). XP is also (XX' + l2)^-1 X."""

    papers: np.ndarray  # the columns of X
    links: Sparse
    by_authors: bool  # whether `inverse` is that of XX' + l2, which is smaller where authors are fewer
    inverse: np.ndarray
    diagonal: np.ndarray  # of P


@once_per_graph
def _solve_ease(graph: Graph, l2: float) -> _Solved:
    from scipy.linalg import inv

    papers = np.arange(graph.n_papers)
    if min(graph.history.shape) > LARGEST_GRAM:
        warnings.warn(
            f"the data is too large for ease, which lists only the {LARGEST_GRAM:,} most read papers", stacklevel=1
        )
        papers = np.sort(np.argsort(-degrees(graph.readers), kind="stable")[:LARGEST_GRAM])
    readers, by_authors = graph.readers[papers], graph.n_authors < len(papers)
    links = transposed(readers)
    rows, columns = (links, readers) if by_authors else (readers, links)
    gram = np.empty((rows.shape[0], rows.shape[0]), np.float32)
    for chunk in chunks_of(len(gram), 1024):
        gram[chunk] = (rows[chunk] @ columns).toarray()
    gram[np.diag_indices(len(gram))] += l2
    inverted = inv(gram.T, overwrite_a=True, check_finite=False).T
    if not by_authors:
        return _Solved(papers, links, False, inverted, inverted.diagonal().copy())
    parts = (readers[chunk] for chunk in chunks_of(len(papers), 1024))
    explained = np.concatenate([part.multiply(part @ inverted).sum(axis=1) for part in parts])
    return _Solved(papers, links, True, inverted, (1 - explained) / l2)


class Fading(QueryRetriever):
    """A base for a method in which what is older counts for less."""

    class Settings(Section):
        """In years."""

        half_life: PositiveFloat = FAST

    search: ClassVar[Search] = {"half_life": Range(0.1, 20.0, log=True)}


class RecentPopularity(Fading):
    """The papers with the most links, each weighted by its age."""

    name, needs = "recent_popularity", ("dates",)

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        return same_for_all(graph, _recent_links(graph, self.settings.half_life), queries, count)


@once_per_graph
def _recent_links(graph: Graph, half_life: float) -> np.ndarray:
    return decayed_edges(graph).links(half_life).sum(axis=0)


class CoCitationByAge(Fading):
    """What is cited beside the query's papers, with each citing work weighted by its age."""

    name, needs = "co_citation_by_age", ("dates", "citations")

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        time, edges = timeline_of(graph), decayed_edges(graph)
        cited = graph.history[queries.author] + queries.references
        citing = scaled(hop(cited, edges.cited_by, MOST_PATHS), columns=faded(time.ages, self.settings.half_life))
        return hop(citing, edges.cites, MOST_PATHS)
