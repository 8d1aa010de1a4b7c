"""Reasons that speak of time and name an example, for any kind of query."""

from typing import NamedTuple

import numpy as np

from linkstack.core.matrices import Sparse, degrees, scaled, transposed
from linkstack.papers.graph import Graph, once_per_graph
from linkstack.papers.graph.paths import Batch, hop
from linkstack.papers.graph.peers import without_self
from linkstack.papers.graph.queries import Queries
from linkstack.papers.graph.shared import shared
from linkstack.papers.graph.timeline import timeline_of
from linkstack.papers.graph.trails import seeds_of, text_of
from linkstack.papers.recommend.collection import Collection

MOST_CLAUSES, MOST_EXAMPLES, MOST_STEPS = 3, 2, 20_000
ALIKE, RISING = 0.08, 5  # a cosine by words, and citations in a year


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


class _Papers(NamedTuple):
    is_new: np.ndarray
    cited_this_year: np.ndarray
    writers: Sparse


def stories(collection: Collection, queries: Queries, pairs: np.ndarray) -> list[str]:
    """Why each paper is on its list. Each of `pairs` is a row of `queries` and a paper, in the order of the rows."""
    graph, papers = collection.graph, _papers(collection.graph)
    found = {name: [part.tolist() for part in both] for name, both in _paths(graph, queries, pairs).items()}
    alike = Batch.of_rows(len(queries), pairs).at(text_of(graph, queries).by_words) >= ALIKE
    citations, readers, told = degrees(graph.cited_by), degrees(graph.readers), []
    for row, paper in enumerate(pairs[:, 1].tolist()):
        clauses = ["close to your text in wording"] * bool(alike[row])
        applying = [name for name in (IF_NEW if papers.is_new[paper] else IF_OLDER) if found[name][0][row]]
        for place, name in enumerate(applying[: MOST_CLAUSES - len(clauses)]):
            clause, count, example = CLAUSES[name], found[name][0][row], ""
            if place < MOST_EXAMPLES:
                example = f" ({'such as ' * (count > 1)}{collection.name_of(clause.side, found[name][1][row])})"
            clauses.append((clause.several if count > 1 else clause.one).format(count=count, example=example))
        reason = "; ".join(clauses) or _in_general(int(citations[paper]), int(readers[paper]))
        if papers.is_new[paper]:
            reason = f"new this year, and {reason}"
        elif (lately := papers.cited_this_year[paper]) >= max(RISING, citations[paper] / 2):
            reason = f"cited {lately} times in the last year, and {reason}"
        told.append(reason)
    return told


def _in_general(citations: int, readers: int) -> str:
    count, what = (citations, "paper") if citations else (readers, "author")
    if not count:
        return "among the nearest by content and citations"
    return f"{count} {what}s cite it" if count > 1 else f"1 {what} cites it"


@once_per_graph
def _papers(graph: Graph) -> _Papers:
    time = timeline_of(graph)
    is_new = time.is_dated & (time.ages < 0.99)
    is_new &= (time.is_dated & ~is_new).any()  # where all is of one year, that is no reason
    return _Papers(is_new, (graph.cited_by @ is_new.astype(np.float32)).astype(int), transposed(graph.wrote))


def _paths(graph: Graph, queries: Queries, pairs: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each clause, how many nodes lie between the query and the paper, and the one that says most."""
    time, writers = timeline_of(graph), _papers(graph).writers
    cited = graph.history[queries.author] if queries.are_authors else queries.references
    drafters = queries.authors * (not queries.are_authors)
    team = hop(queries.authors, graph.coauthors, MOST_STEPS)
    team = team - team.multiply(queries.authors)
    between = {
        "yours": (drafters, writers),
        "cited_before": (drafters, graph.readers),
        "cites_written": (scaled(hop(queries.authors, graph.wrote, MOST_STEPS).sign(), columns=time.slow), graph.cites),
        "cites_history": (scaled(cited, columns=time.rarity), graph.cites),
        "by_coauthor": (team, writers),
        "by_cited": (without_self(hop(cited, writers, MOST_STEPS), queries.itself), writers),
        "co_cited": (scaled(hop(cited, time.citers, MOST_STEPS), columns=time.slow), graph.cited_by),
        "cited_by_alike": (seeds_of(graph, queries)["text"], graph.cited_by),
        "coauthors": (team, graph.readers),
        "cited_by_history": (scaled(cited, columns=time.slow), graph.cited_by),
        "peers": (hop(cited, time.readers, MOST_STEPS), graph.readers),
    }
    return {name: shared(rows, arrivals, pairs) for name, (rows, arrivals) in between.items()}
