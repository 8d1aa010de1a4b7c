"""How much the paper's readers resemble the author."""

import numpy as np

from linkstack.common.matrices import (
    Sparse,
    degrees,
    inverse,
    row_lengths,
    row_normalised,
    scaled,
    with_entries,
    without_self,
)
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.paths import Batch, by_author, hop
from linkstack.graph.peers import find_peers

SECOND_RING = 500


@once_per_graph
def _arrivals(graph: Graph) -> tuple[Sparse, Sparse]:
    return scaled(graph.readers, columns=inverse(degrees(graph.history))), row_normalised(graph.coauthors)


class Peers(Block):
    """Do the readers resemble the author? Cosines, overlaps, peers of peers, and a ridge filter on the 150 nearest."""

    name = "peers"
    outputs = (
        "{cosine,share_of_theirs,ridge,second_ring}_{total,first,second}",
        "cosine_{squares,mean,first_of_best,squares_of_all}",
        "{overlap,coauthor_cosine,share_of_own}_first",
        "coauthors_coauthors",
        "closest_peer",
        "crowding",
        "ridge_unscaled",
    )

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        peers, readers = find_peers(graph), graph.readers
        per_paper_read, team = _arrivals(graph)

        def compare(batch: Batch) -> Columns:
            authors = batch.authors
            cosines, overlap = peers.cosines(authors), without_self(hop(graph.history[authors], readers), authors)
            second_ring = without_self(hop(peers.shares[authors], peers.shares, SECOND_RING), authors)
            return {
                **batch.terms(cosines, readers).named("cosine"),
                "cosine_squares": batch.through(with_entries(cosines, cosines.data**2), readers),
                "overlap_first": batch.terms(overlap, readers).first,
                **batch.terms(overlap, per_paper_read).named("share_of_theirs"),
                **batch.terms(peers.ridge[authors], peers.unit_readers).named("ridge"),
                **batch.terms(second_ring, readers).named("second_ring"),
                "coauthor_cosine_first": batch.terms(cosines.multiply(graph.coauthors[authors]), readers).first,
                "coauthors_coauthors": batch.through(without_self(hop(team[authors], team), authors), readers),
                "closest_peer": batch.per_pair(cosines.max(axis=1).toarray()),
                "crowding": batch.per_pair(row_lengths(cosines)),
            }

        found = by_author(pairs, compare)
        authors, papers = pairs.T
        return found | {
            "cosine_mean": found["cosine_total"] * inverse(degrees(readers))[papers],
            "cosine_first_of_best": found["cosine_first"] * inverse(found["closest_peer"]),
            "cosine_squares_of_all": found["cosine_squares"] * inverse(found["crowding"] ** 2),
            "share_of_own_first": found["overlap_first"] * inverse(degrees(graph.history))[authors],
            "ridge_unscaled": found["ridge_total"] * np.sqrt(degrees(graph.history))[authors],
        }
