"""Why a paper is on a list, from counts of real paths between it and the query."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linkstack.core.matrices import Sparse, degrees, scaled, transposed
from linkstack.papers.graph import Graph, once_per_graph
from linkstack.papers.graph.paths import Batch, hop
from linkstack.papers.graph.peers import without_self
from linkstack.papers.graph.queries import Queries
from linkstack.papers.graph.shared import shared
from linkstack.papers.graph.similarity import likeness_to_history
from linkstack.papers.graph.timeline import timeline_of
from linkstack.papers.graph.trails import seeds_of, text_of
from linkstack.papers.recommend.corpus import Corpus

MOST_CLAUSES, MOST_EXAMPLES, MOST_STEPS = 3, 2, 20_000
ALIKE, CLOSE, RISING = 0.08, 0.5, 5  # a cosine by words, one by vectors, and citations in a year


class Clause(NamedTuple):
    """The wording for one and for several. {example} names an author or a paper, as `side` says."""

    one: str
    several: str
    side: str = "paper"


CLAUSES = {
    "yours": Clause("by an author of this draft{example}", "by {count} authors of this draft{example}", "author"),
    "cited_before": Clause(
        "an author of this draft{example} cited it before",
        "{count} authors of this draft{example} cited it before",
        "author",
    ),
    "cites_written": Clause("cites 1 paper that you wrote{example}", "cites {count} papers that you wrote{example}"),
    "cites_history": Clause("cites 1 paper that you cite{example}", "cites {count} papers that you cite{example}"),
    "by_coauthor": Clause("by 1 co-author{example}", "by {count} co-authors{example}", "author"),
    "by_cited": Clause("by 1 author whom you cite{example}", "by {count} authors whom you cite{example}", "author"),
    "co_cited": Clause(
        "1 paper{example} cites it beside one that you cite", "{count} papers{example} cite it beside one that you cite"
    ),
    "cited_by_alike": Clause(
        "cited by 1 paper like your text{example}", "cited by {count} papers like your text{example}"
    ),
    "coauthors": Clause("1 co-author{example} cites it", "{count} co-authors{example} cite it", "author"),
    "cited_by_history": Clause(
        "cited by 1 paper that you cite{example}", "cited by {count} papers that you cite{example}"
    ),
    "peers": Clause(
        "1 author who shares a reference with you{example} cites it",
        "{count} authors who share a reference with you{example} cite it",
        "author",
    ),
}
# A new paper is there for what it cites and who wrote it, and an older one for who cites it.
IF_NEW = list(CLAUSES)
IF_OLDER = [*IF_NEW[:2], *IF_NEW[6:-1], *IF_NEW[2:6], IF_NEW[-1]]
IF_UNDATED = ["cited_by_history", "coauthors", "cites_written", "cites_history", "peers", "co_cited"]


class _Papers(NamedTuple):
    is_new: np.ndarray
    cited_this_year: np.ndarray
    writers: Sparse


def explain(corpus: Corpus, queries: Queries, pairs: np.ndarray) -> list[str]:
    """A reason for each of `pairs`, which are a row of `queries` and a paper, in the order of the rows.

    A known author's reasons on data with no dates are plain: they count every path, and name no example.
    """
    if not len(pairs):
        return []
    graph, papers = corpus.graph, _papers(corpus.graph)
    is_plain = queries.are_authors and not graph.has("dates")
    found = _paths(graph, queries, pairs, is_plain)
    by_content = (_by_vectors if is_plain else _by_words)(graph, queries, pairs)
    citations, readers, reasons = degrees(graph.cited_by), degrees(graph.readers), []
    for row, paper in enumerate(pairs[:, 1].tolist()):
        order = IF_UNDATED if is_plain else IF_NEW if papers.is_new[paper] else IF_OLDER
        clauses: list[str] = []
        for name in [name for name in order if found[name][0][row]][:MOST_CLAUSES]:
            clause, count, example = CLAUSES[name], found[name][0][row], ""
            if not is_plain and len(clauses) < MOST_EXAMPLES:
                named = corpus.name_of(clause.side, found[name][1][row])
                example = f" (such as {named})" if count > 1 else f" ({named})"
            clauses.append((clause.several if count > 1 else clause.one).format(count=count, example=example))
        if by_content[row]:
            clauses.insert(len(clauses) if is_plain else 0, by_content[row])
        reason = "; ".join(clauses[:MOST_CLAUSES]) or _in_general(int(readers[paper]), int(citations[paper]))
        if papers.is_new[paper]:
            reason = f"new this year, and {reason}"
        elif (lately := papers.cited_this_year[paper]) >= max(RISING, citations[paper] / 2):
            reason = f"cited {lately} times in the last year, and {reason}"
        reasons.append(reason)
    return reasons


def _by_words(graph: Graph, queries: Queries, pairs: np.ndarray) -> list[str]:
    cosines = Batch.of_rows(len(queries), pairs).at(text_of(graph, queries).by_words)
    return ["close to your text in wording" if cosine >= ALIKE else "" for cosine in cosines.tolist()]


def _by_vectors(graph: Graph, queries: Queries, pairs: np.ndarray) -> list[str]:
    cosines = np.zeros(len(pairs))
    if graph.has("vectors"):
        links = np.column_stack([queries.author[pairs[:, 0]], pairs[:, 1]]).astype(np.int32)
        cosines = likeness_to_history(graph, graph.vectors, links).top(1)
    wording = "close in content to a paper that you cite (cosine {:.2f})"
    return [wording.format(cosine) if cosine >= CLOSE else "" for cosine in cosines.tolist()]


def _in_general(readers: int, citations: int) -> str:
    counts = (readers, "author"), (citations, "paper")
    clauses = [f"{count} {who}s cite it" if count > 1 else f"1 {who} cites it" for count, who in counts if count]
    return "; ".join(clauses) or "among the nearest by content and citations"


@once_per_graph
def _papers(graph: Graph) -> _Papers:
    time = timeline_of(graph)
    is_new = time.is_dated & (time.ages < 0.99)
    is_new &= (time.is_dated & ~is_new).any()  # where all is of one year, that is no reason
    return _Papers(is_new, (graph.cited_by @ is_new.astype(np.float32)).astype(int), transposed(graph.wrote))


def _paths(graph: Graph, queries: Queries, pairs: np.ndarray, is_plain: bool) -> dict[str, list[list[int]]]:
    """For each clause, how many nodes lie between the query and each paper, and the one that says most."""
    time, writers = timeline_of(graph), _papers(graph).writers
    cited = graph.history[queries.author] if queries.are_authors else queries.references
    drafters = Sparse(queries.authors.shape) if queries.are_authors else queries.authors
    team = hop(queries.authors, graph.coauthors, MOST_STEPS)
    team = team - team.multiply(queries.authors)
    written = hop(queries.authors, graph.wrote, MOST_STEPS).sign()
    if is_plain:
        citers, peers = hop(cited, graph.cited_by), hop(cited, graph.readers)
    else:
        citers, peers = hop(cited, time.citers, MOST_STEPS), hop(cited, time.readers, MOST_STEPS)
    between: dict[str, Callable[[], tuple[Sparse, Sparse]]] = {
        "yours": lambda: (drafters, writers),
        "cited_before": lambda: (drafters, graph.readers),
        "cites_written": lambda: (scaled(written, columns=time.slow), graph.cites),
        "cites_history": lambda: (scaled(cited, columns=time.rarity), graph.cites),
        "by_coauthor": lambda: (team, writers),
        "by_cited": lambda: (without_self(hop(cited, writers, MOST_STEPS), queries.itself), writers),
        "co_cited": lambda: (scaled(citers, columns=time.slow), graph.cited_by),
        "cited_by_alike": lambda: (seeds_of(graph, queries)["text"], graph.cited_by),
        "coauthors": lambda: (team, graph.readers),
        "cited_by_history": lambda: (scaled(cited, columns=time.slow), graph.cited_by),
        "peers": lambda: (peers, graph.readers),
    }
    names = IF_UNDATED if is_plain else CLAUSES
    return {name: [part.tolist() for part in shared(*between[name](), pairs)] for name in names}
