"""A snapshot's validation pairs: its held-out links, mixed with as many non-links."""

import logging

import numpy as np

from linkstack.core.matrices import degrees
from linkstack.papers.data.pairs import draw_non_links
from linkstack.papers.graph import Graph
from linkstack.papers.snapshots.split import ONLY_LINKS_DIFFER, Mask, Snapshot

log = logging.getLogger(__name__)


def validation_pairs(snapshot: Snapshot, all_links: np.ndarray, mask: Mask) -> tuple[np.ndarray, np.ndarray]:
    """The shuffled pairs, and their labels. A non-link is drawn uniformly, and is none of `all_links`."""
    authors, papers = _nodes_asked_about(snapshot)

    def among_them(links: np.ndarray) -> np.ndarray:
        return links[np.isin(links[:, 0], authors) & np.isin(links[:, 1], papers)]

    rng = np.random.default_rng([mask.seed, mask.number] if mask.number else mask.seed)
    positives, links = among_them(snapshot.held_out), among_them(snapshot.own(all_links))
    links = np.column_stack([np.searchsorted(authors, links[:, 0]), np.searchsorted(papers, links[:, 1])])
    drawn = draw_non_links(links, (len(authors), len(papers)), len(positives), rng)
    pairs = np.vstack([positives, np.column_stack([authors[drawn[:, 0]], papers[drawn[:, 1]]])]).astype(np.int32)
    order = rng.permutation(len(pairs))
    return pairs[order], (order < len(positives)).astype(np.int8)


def _nodes_asked_about(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """A paper that only a held-out work names would give its link away by having no edges, so it is left out."""
    graph = snapshot.known
    if snapshot.kind not in ONLY_LINKS_DIFFER:
        authors, papers = graph.named_authors, _named_papers(graph)
        if (np.isin(snapshot.held_out[:, 0], authors) & np.isin(snapshot.held_out[:, 1], papers)).any():
            return authors, papers
        log.warning("warning: no held-out link joins an author and a paper that other works name, so F1 means little")
    return np.arange(graph.n_authors - 1), np.arange(graph.n_papers - 1)


def _named_papers(graph: Graph) -> np.ndarray:
    edges = degrees(graph.readers) + degrees(graph.neighbours) + graph.wrote.sum(axis=0)
    return np.flatnonzero((edges > 0) | graph.load_vectors().any(axis=1))
