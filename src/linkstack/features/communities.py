"""How likely short walks from the author and from the paper are to end in the same community.

Unlike a cosine, this tells far from very far, which is where most missed links lie.
"""

from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse, aligned_zeros, row_normalised, unit_rows
from linkstack.common.seeds import named_rng
from linkstack.common.store.arrays import Columns, chunks_of
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.kernels import multiply_add, row_dots
from linkstack.graph.similarity import decode

COMMUNITIES, NODES_PER_COMMUNITY, CLUSTERING_ROUNDS = 256, 20, 5
STAY = 0.2


class _Walks(NamedTuple):
    """Node by community. A chance is scaled by 1 / sqrt(the community's share of all edges)."""

    two_steps: np.ndarray
    four_steps: np.ndarray
    log_lift: np.ndarray  # of two steps over the community's share, scaled so that its dot with those is a mean


def _cluster(directions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Spherical k-means."""
    nodes = np.arange(len(weights))
    count = max(1, min(COMMUNITIES, int(np.count_nonzero(weights)) // NODES_PER_COMMUNITY))
    chances = weights / weights.sum(dtype=np.float64)
    centres = directions[named_rng("communities").choice(nodes, count, replace=False, p=chances)]
    for _ in range(CLUSTERING_ROUNDS):
        chosen = np.concatenate([(directions[rows] @ centres.T).argmax(axis=1) for rows in chunks_of(len(nodes), 4096)])
        centres = unit_rows(Sparse((weights, (chosen, nodes)), shape=(count, len(nodes))) @ directions)
    return chosen


@once_per_graph
def _walks(graph: Graph, spectral: np.ndarray) -> _Walks:
    volumes = graph.weighted.sum(axis=1)
    community = _cluster(unit_rows(spectral), volumes)
    root_share = np.sqrt((np.bincount(community, volumes) + 1) / volumes.sum()).astype(np.float32)
    start, spare, two = (aligned_zeros(len(community), len(root_share)) for _ in range(3))
    start[np.arange(len(community)), community] = 1 / root_share[community]

    step, stay = row_normalised(graph.weighted), np.full(len(community), STAY, np.float32)

    def two_steps(source: np.ndarray, spare: np.ndarray, out: np.ndarray) -> np.ndarray:
        multiply_add(step, source, 1 - STAY, source, stay, spare)
        return multiply_add(step, spare, 1 - STAY, spare, stay, out)

    two = two_steps(start, spare, two)
    four = two_steps(two, spare, start)
    log_lift = np.divide(two, root_share, out=spare)
    log_lift += 1e-3
    np.log(log_lift, out=log_lift)
    log_lift *= root_share
    return _Walks(two, four, log_lift)


class Communities(Block):
    """Do short walks from the author and from the paper end in the same of 256 communities?"""

    name = "communities"
    reads = ("spectral",)
    outputs = ("{two,four}_steps_{lift,cosine}", "author_expects_paper", "paper_expects_author", "{author,paper}_focus")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        walks = _walks(graph, self.embeddings["spectral"])
        found: Columns = {}
        for name, chances in (("two_steps", walks.two_steps), ("four_steps", walks.four_steps)):
            meeting = decode(graph, chances, pairs)
            found |= {f"{name}_lift": np.log(meeting.dot + 1e-5), f"{name}_cosine": np.log(meeting.cosine + 1e-6)}
        author, paper = pairs[:, 0].copy(), pairs[:, 1] + graph.n_authors
        return found | {
            "author_expects_paper": row_dots(walks.log_lift, author, walks.two_steps, paper),
            "paper_expects_author": row_dots(walks.two_steps, author, walks.log_lift, paper),
            "author_focus": row_dots(walks.log_lift, author, walks.two_steps, author),
            "paper_focus": row_dots(walks.log_lift, paper, walks.two_steps, paper),
        }
