"""A snapshot's validation pairs: its held-out links, mixed with as many non-links."""

import logging

import numpy as np

from linkstack.core.matrices import degrees
from linkstack.papers.data.pairs import draw_non_links
from linkstack.papers.graph import Graph
from linkstack.papers.snapshots.split import ONLY_LINKS_DIFFER, Mask, Snapshot

log = logging.getLogger(__name__)
MOST_UNSEEN = 4  # times the known nodes. With more, few non-links would be left among those


def validation_pairs(snapshot: Snapshot, all_links: np.ndarray, mask: Mask) -> tuple[np.ndarray, np.ndarray]:
    """The shuffled pairs, and their labels. A non-link is drawn uniformly, and is none of `all_links`."""
    authors, papers = _nodes_asked_about(snapshot)
    positives = _among(snapshot.held_out, authors, papers)
    rng = np.random.default_rng([mask.seed, mask.number] if mask.number else mask.seed)
    negatives = draw_non_links(snapshot.own(all_links), authors, papers, len(positives), rng)
    pairs = np.vstack([positives, negatives]).astype(np.int32)
    order = rng.permutation(len(pairs))
    return pairs[order], (order < len(positives)).astype(np.int8)


def with_unseen(links: np.ndarray, is_described: np.ndarray) -> np.ndarray:
    """The nodes of one side to draw non-links from, given each one's number of links and whether more is known.

    A node that only links can name is in the dataset because it has one, so if the snapshot shows none, it was held
    out. A test list also names nodes that have no link anywhere. So the blank nodes are repeated until they stand for
    as many as the links seem to miss.
    """
    blank = np.flatnonzero(~is_described & (links == 0))
    lacking = min(_unseen(links[~is_described]), MOST_UNSEEN * len(links)) - len(blank)
    stand_ins = np.resize(blank, lacking) if lacking > 0 and len(blank) else blank[:0]
    return np.concatenate([np.arange(len(links)), stand_ins])


def _unseen(links: np.ndarray) -> int:
    """iChao1, which ecologists use for the species that a sample missed, from those that it holds one to four times."""
    once, twice, three, four = np.bincount(links.astype(int), minlength=5)[1:5].astype(float)
    uneven = three / (4 * (four + 1)) * max(once - twice * three / (2 * (four + 1)), 0)
    return int(once * (once - 1) / (2 * (twice + 1)) + uneven)


def _nodes_asked_about(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    graph = snapshot.known
    authors_links, papers_links = degrees(graph.history)[:-1], degrees(graph.readers)[:-1]
    described_authors, described_papers = _described(graph)
    if snapshot.kind not in ONLY_LINKS_DIFFER:
        # A paper that only a held-out work names would give its link away by having no edges, so it is left out.
        authors, papers = graph.named_authors, np.flatnonzero(described_papers | (papers_links > 0))
        if len(_among(snapshot.held_out, authors, papers)):
            return authors, papers
        log.warning("warning: no held-out link joins an author and a paper that other works name, so F1 means little")
    return with_unseen(authors_links, described_authors), with_unseen(papers_links, described_papers)


def _described(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the authors and of the papers of which the graph knows something besides their links."""
    authors = degrees(graph.coauthors) + degrees(graph.wrote) > 0
    papers = (degrees(graph.neighbours) + graph.wrote.sum(axis=0) > 0) | graph.load_vectors().any(axis=1)
    return authors[:-1], papers[:-1]


def _among(links: np.ndarray, authors: np.ndarray, papers: np.ndarray) -> np.ndarray:
    return links[np.isin(links[:, 0], authors) & np.isin(links[:, 1], papers)]
