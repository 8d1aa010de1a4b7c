"""Training graphs of the past: the collection as it stood at a date, and what was cited in the period after."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from linkstack.common.matrices import count_matrix, degrees
from linkstack.data.pairs import is_among
from linkstack.graph import Graph
from linkstack.graph.relations import AUTHOR, OTHER, PAPER, attributes_at
from linkstack.graph.timeline import latest
from linkstack.split.works import VectorsWithout, comes_from_works, references_of, without_works

FEWEST_WORKS, FEWEST_LINKS = 30, 100  # that an earlier date must know: of either kind, or a share of both
SHORT_SPAN, PERIODS_IN_A_SHORT_SPAN = 4, 6
SAME_DAY = 1e-4


class Period(NamedTuple):
    """A stretch of time. What is dated up to `known_until` is known, and the rest up to `end` is held out."""

    known_until: float
    end: float


class Numbering(NamedTuple):
    """The dataset's number of each author and each paper that a training graph knows, in order."""

    authors: np.ndarray
    papers: np.ndarray

    def own(self, rows: np.ndarray, sides: tuple[str, str] = ("authors", "papers")) -> np.ndarray:
        """Edges in the training graph's own numbers, without those that have an end which it does not know."""
        return self.renumbered(rows, sides)[0]

    def renumbered(self, rows: np.ndarray, sides: tuple[str, str]) -> tuple[np.ndarray, np.ndarray]:
        """The same, and a mask of the rows that are kept."""
        ends = []
        for side, nodes in zip(sides, rows.T, strict=True):
            known = getattr(self, side)
            places = np.full(max(nodes.max(initial=0), known.max(initial=0)) + 1, -1, np.int32)
            places[known] = np.arange(len(known))
            ends.append(places[nodes])
        kept = (ends[0] >= 0) & (ends[1] >= 0)
        return np.column_stack([end[kept] for end in ends]), kept


def periods_of(graph: Graph, years: float | None, last_from: float | None, count: int) -> list[Period]:
    """Up to `count` periods of `years` each, from the latest backwards. There are fewer if the dates run out.

    The last one starts at `last_from`, or else ends with the data. A stretch in which nothing is dated is passed over.
    """
    links = graph.link_dates[~np.isnan(graph.link_dates)]
    works_date_links = len(links) < len(graph.link_rows) and comes_from_works(graph)
    works = graph.dates[
        (degrees(graph.cites) * graph.wrote.sum(axis=0) > 0) & ~np.isnan(graph.dates) & works_date_links
    ]
    events = np.concatenate([links, works])
    order = np.argsort(events)
    progress = np.repeat([FEWEST_WORKS, FEWEST_LINKS], [len(links), len(works)])[order].cumsum()
    events = events[order]
    dates, end = np.unique(events[progress >= FEWEST_WORKS * FEWEST_LINKS]), latest(events)
    if not len(dates):
        return []
    span = end - events[0]
    years = years or (1 if span >= SHORT_SPAN else max(span / PERIODS_IN_A_SHORT_SPAN, 2 * SAME_DAY))
    limit, end = (end - years + SAME_DAY, np.inf) if last_from is None else (last_from, last_from + years - SAME_DAY)
    periods: list[Period] = []
    while len(periods) < count and len(earlier := dates[dates < limit]):
        periods.append(Period(float(earlier[-1]), end))
        limit, end = earlier[-1] - years + SAME_DAY, float(earlier[-1])
    return periods


def links_within(whole: Graph, period: Period) -> tuple[np.ndarray, np.ndarray]:
    """The link rows that are dated within a period, by themselves or by a work. And that period's works."""
    works = np.flatnonzero(_is_later(whole, period.known_until) & ~_is_later(whole, period.end))
    own_dates = whole.dates_of_links
    cited = references_of(whole.changed(wrote_rows=whole.wrote_rows[np.isin(whole.wrote_rows[:, 1], works)])).tocoo()
    made = np.column_stack(cited.coords).astype(np.int32)
    made = made[is_among(made, whole.link_rows[np.isnan(own_dates)])]
    return np.vstack([whole.link_rows[(own_dates > period.known_until) & (own_dates <= period.end)], made]), works


def as_of(whole: Graph, date: float, vectors_without: VectorsWithout | None = None) -> tuple[Graph, Numbering]:
    """The graph that the files would have given at `date`, with only the authors and papers that were known then.

    A paper with no date is known once an edge names it. Among works, so is one with a date: it may be in the files only
    because a later work cites it. A reference to a paper that is dated later is left out.
    """
    is_later, own_dates = _is_later(whole, date), whole.dates_of_links
    undated, early = np.isnan(own_dates), own_dates <= date
    rest, _ = without_works(whole.changed(link_rows=whole.link_rows[undated]), np.flatnonzero(is_later))
    links = np.vstack([whole.link_rows[early], rest.link_rows])
    link_dates = np.append(own_dates[early], np.full(len(rest.link_rows), np.nan)) if len(whole.link_dates) else None

    citations = rest.citation_rows[~is_later[rest.citation_rows[:, 1]]]
    has_author = np.zeros(whole.n_authors, bool)
    has_paper = (whole.dates <= date) & (not (whole.has("wrote") and whole.has("citations")))
    for authors in (links[~is_later[links[:, 1]], 0], rest.wrote_rows[:, 0], rest.coauthor_rows):
        has_author[authors] = True
    for papers in (links[:, 1], rest.wrote_rows[:, 1], citations):
        has_paper[papers] = True
    past = whole.changed(relation_rows=whole.relation_rows[whole.relation_dates <= date])  # no date proves no node
    has_author[past.related_nodes(AUTHOR)] = has_paper[past.related_nodes(PAPER)] = True
    if whole.has_one_kind:
        has_author = has_paper = (has_author | has_paper) & ~is_later
    numbering = Numbering(np.flatnonzero(has_author), np.flatnonzero(has_paper & ~is_later))
    links, kept = numbering.renumbered(links, ("authors", "papers"))
    with_spare = np.append(numbering.papers, whole.n_papers - 1)

    def vectors() -> np.ndarray:
        unknown = np.setdiff1d(np.arange(whole.n_papers), numbering.papers)
        return (vectors_without(unknown) if vectors_without else whole.load_vectors())[with_spare]

    def words() -> np.ndarray:
        places, rows = np.full(whole.n_papers, -1, np.int32), whole.load_words()
        places[numbering.papers] = np.arange(len(numbering.papers))
        rows = rows[places[rows[:, 0]] >= 0]
        rows[:, 0] = places[rows[:, 0]]
        return rows

    known = Graph(
        len(numbering.authors) + 1,
        len(numbering.papers) + 1,
        link_rows=links,
        coauthor_rows=numbering.own(rest.coauthor_rows, ("authors", "authors")),
        citation_rows=numbering.own(citations, ("papers", "papers")),
        load_vectors=cache(vectors),
        wrote_rows=numbering.own(rest.wrote_rows),
        load_ids=lambda side: getattr(whole, f"{side}_ids")[getattr(numbering, f"{side}s")],
        paper_dates=whole.paper_dates[with_spare] if len(whole.paper_dates) else whole.paper_dates,
        link_dates=whole.link_dates if link_dates is None else link_dates[kept],
        load_words=cache(words),
        load_attributes=cache(lambda side: attributes_at(whole.load_attributes(side), getattr(numbering, f"{side}s"))),
        has_weights=whole.has_weights,
        kind=whole.kind,
        terms=whole.terms,
    )
    return known.changed(**_relations_as_of(whole, date, numbering)), numbering


def _relations_as_of(whole: Graph, date: float, numbering: Numbering) -> dict[str, Any]:
    """The further relations' edges that are not dated later, between the nodes that were known."""
    known = {AUTHOR: numbering.authors, PAPER: numbering.papers, OTHER: np.arange(whole.n_others)}
    rows, dates = [whole.relation_rows[:0]], [whole.relation_dates[:0]]
    for number, relation in enumerate(whole.relations):
        own = (whole.relation_rows[:, 0] == number) & ~(whole.relation_dates > date)
        ends = Numbering(known[relation.start], known[relation.end])
        edges, kept = ends.renumbered(whole.relation_rows[own, 1:], ("authors", "papers"))
        rows.append(np.insert(edges, 0, number, axis=1))
        dates.append(whole.relation_dates[own][kept])
    return {"relations": whole.relations, "relation_rows": np.vstack(rows), "relation_dates": np.concatenate(dates)}


def has_undated_coauthors(whole: Graph) -> bool:
    """Whether most co-authors share no work, so that nothing says when they met."""
    together = np.column_stack((whole.wrote @ whole.wrote.T).tocoo().coords)
    return 2 * is_among(whole.coauthor_rows, together).sum() < len(whole.coauthor_rows)


def _is_later(whole: Graph, date: float) -> np.ndarray:
    """A mask of the papers after `date`. Whatever its date says, a work is no older than the links it makes."""
    is_later, is_late = whole.dates > date, whole.link_dates > date
    if is_late.any() and comes_from_works(whole):
        late = whole.link_rows[is_late]
        new = count_matrix(late[~is_among(late, whole.link_rows[~is_late])], whole.n_authors, whole.n_papers)
        is_later |= (whole.wrote.T @ new).multiply(whole.cites).sum(axis=1) > 0
    return is_later
