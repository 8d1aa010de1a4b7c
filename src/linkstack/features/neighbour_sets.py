"""The few nodes that speak most for a pair, each described on its own, for the neural stacker to attend over.

They are the author's papers most like the paper, and the paper's readers and citation neighbours
most like the author. A column is named `set[slot].feature`.
"""

import numpy as np

from linkstack.common.matrices import degrees
from linkstack.common.store.arrays import Columns
from linkstack.embeddings.interface import Models
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.content import content_embeddings
from linkstack.graph.kernels import row_dots
from linkstack.graph.paths import Batch, by_author, hop
from linkstack.graph.peers import find_peers
from linkstack.graph.recency import recency
from linkstack.graph.similarity import (
    directions,
    similarity_to_history,
    similarity_to_neighbours,
    similarity_to_readers,
)
from linkstack.graph.works import infer_works

SLOTS = {"history": 10, "readers": 6, "neighbours": 6}
PEERS_PAPERS = 2000
SHARED = ("lightgcn", "low_pass")
ONE_END = ("low_pass", "smoothed")  # in these, a neighbour is compared only with the end that it is not linked to


class NeighbourSets(Block):
    """The 10 papers of the history, 6 readers and 6 citation neighbours closest to the other side, one by one."""

    name = "witnesses"
    is_slow = True
    reads = ("spectral",)
    sets = True
    outputs = ("{history,readers,neighbours}[*].*",)

    def jobs(self, models: Models) -> dict[str, list[str]]:
        """It also reads LightGCN and `low_pass`, if other blocks have them fitted anyway."""
        shared = [model.main for name, model in models.items() if name in SHARED and model.runs()]
        return {self.name: [models["spectral"].main, *shared]}

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        embeddings = self.embeddings
        spectral = directions(graph, embeddings["spectral"])
        closest = {
            "history": similarity_to_history(graph, spectral[graph.n_authors :], pairs).closest,
            "readers": similarity_to_readers(graph, spectral[: graph.n_authors], pairs).closest,
            "neighbours": similarity_to_neighbours(graph, spectral, pairs).closest,
        }
        # An empty slot holds the last node, which has no edges.
        nodes = {name: closest[name][:, :slots] for name, slots in SLOTS.items()}
        present = {name: found >= 0 for name, found in nodes.items()}
        nodes = {
            name: found % (graph.n_authors if name == "readers" else graph.n_papers) for name, found in nodes.items()
        }

        if graph.has("vectors"):
            content = content_embeddings(graph)
            embeddings = embeddings | {"content": content["own"], "smoothed": content["smoothed"]}
        features = _path_features(graph, pairs, nodes)
        for name, found in nodes.items():
            features[name] |= _own_features(graph, name, found) | _ties_to_the_paper(graph, name, pairs[:, 1], found)
            features[name] |= _cosines(graph, name, embeddings, pairs, found)
        return {
            f"{name}[{slot}].{feature}": values[:, slot]
            for name, slots in SLOTS.items()
            for slot in range(slots)
            for feature, values in {"present": present[name], **features[name]}.items()
        }


def _own_features(graph: Graph, name: str, nodes: np.ndarray) -> Columns:
    if name == "readers":
        return {"papers": degrees(graph.history)[nodes]}
    return {
        "readers": degrees(graph.readers)[nodes],
        "references": degrees(graph.cites)[nodes],
        "citations": degrees(graph.cited_by)[nodes],
        "recency": recency(graph)[nodes],
    }


def _ties_to_the_paper(graph: Graph, name: str, papers: np.ndarray, nodes: np.ndarray) -> Columns:
    """Counts of the paths of two steps between each neighbour and the pair's paper."""
    slots = Batch.of_rows(len(papers), np.column_stack([np.arange(nodes.size) // nodes.shape[1], nodes.ravel()]))
    if name == "readers":
        found = {
            "neighbours_read": slots.through(graph.neighbours[papers], graph.history),
            "in_own_work": slots.through(graph.cited_by[papers], infer_works(graph).written),
        }
    else:
        neighbours = graph.neighbours[papers]
        found = {
            "shared_readers": slots.through(graph.readers[papers], graph.readers),
            "shared_neighbours": slots.through(neighbours, graph.neighbours),
            "co_cited": slots.through(graph.cited_by[papers], graph.cited_by),
        } | ({"is_neighbour": slots.at(neighbours)} if name == "history" else {})
    return {feature: values.reshape(nodes.shape) for feature, values in found.items()}


def _cosines(
    graph: Graph, name: str, embeddings: dict[str, np.ndarray], pairs: np.ndarray, nodes: np.ndarray
) -> Columns:
    nodes, far_end = nodes + (0 if name == "readers" else graph.n_authors), "paper" if name == "history" else "author"
    ends = {"author": pairs[:, 0], "paper": pairs[:, 1] + graph.n_authors}
    found = {}
    for model, embedding in embeddings.items():
        unit = directions(graph, embedding)
        for end in [far_end] if model in ONE_END else ends:
            dots = row_dots(unit, np.repeat(ends[end], nodes.shape[1]), unit, nodes.ravel())
            found[f"{model}_to_{end}"] = dots.reshape(nodes.shape)
    return found


def _path_features(graph: Graph, pairs: np.ndarray, nodes: dict[str, np.ndarray]) -> dict[str, Columns]:
    """How each neighbour is tied to the author."""
    peers, works = find_peers(graph), infer_works(graph)

    def read(batch: Batch) -> Columns:
        authors = batch.authors
        own, written = graph.history[authors], works.written[authors]
        about_papers = {
            "read_by_peers": hop(peers.shares[authors], graph.history, PEERS_PAPERS),
            "in_own_work": hop(written, graph.cites),
        }
        ties = {
            "history": about_papers,
            "neighbours": about_papers | {"read": own, "written": written, "references_read": hop(own, graph.cited_by)},
            "readers": {
                "cosine": peers.cosines(authors),
                "ridge": peers.ridge[authors],
                "coauthor": graph.coauthors[authors],
                "cowriter": hop(written, works.writers),
            },
        }
        return {
            f"{name}.{feature}": batch.at(rows, nodes[name][batch.span])
            for name, features in ties.items()
            for feature, rows in features.items()
        }

    found: dict[str, Columns] = {name: {} for name in nodes}
    for key, values in by_author(pairs, read).items():
        name, feature = key.split(".")
        found[name][feature] = values
    neighbours = nodes["neighbours"]
    cited = graph.cites[np.repeat(pairs[:, 1], neighbours.shape[1]), neighbours.ravel()]
    found["neighbours"]["cited_by_the_paper"] = cited.reshape(neighbours.shape)
    return found
