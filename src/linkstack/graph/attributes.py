"""The attributes of one side's nodes as features, and how each feature goes with the links."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from linkstack.common.machine import require_full_install
from linkstack.common.matrices import Sparse, degrees, row_normalised, scaled, transposed, unit_length
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.relations import SIDES

BINS, MOST_FEATURES = 8, 5000  # for each column
TRUSTED_FROM = 50  # nodes with links, from which a feature counts half
SMOOTHING = 4  # expected links, with which a count is drawn towards no lift


class Features(NamedTuple):
    """One side's attributes."""

    by_column: dict[str, Sparse]  # node by feature, where a node's entries add up to 1 or it has none
    ranks: dict[str, np.ndarray]  # of the numbers and the dates, from -0.5 to 0.5. A missing one is 0

    def joined(self, nodes: int) -> Sparse:
        """Node by feature, where each column counts alike."""
        return sp.hstack([Sparse((nodes, 0), dtype=np.float32), *map(unit_length, self.by_column.values())], "csr")


@once_per_graph
def features_of(graph: Graph, side: int) -> Features:
    """A category, a list's member or a word is a feature if two nodes share it. A number lies between two quantiles."""
    table, by_column, ranks = graph.attributes(SIDES[side]), {}, {}
    for name, kind in table.attrs["kinds"].items():
        if kind in ("number", "date"):
            places = (table[name].rank() - 0.5).to_numpy() / table[name].count()
            by_column[name], ranks[name] = _between_quantiles(places), np.nan_to_num(places - 0.5).astype(np.float32)
        else:
            by_column[name] = _shared(table[name].tolist(), kind)
    return Features(by_column, ranks)


class Affinity(NamedTuple):
    """How the links of one side's features fall on the other side's nodes."""

    counts: Sparse  # other node by feature: its links to nodes with that feature
    shares: np.ndarray  # each feature's share of all links
    totals: np.ndarray  # each other node's links

    def log_lift(self, features: Sparse, others: np.ndarray) -> np.ndarray:
        """For rows of features and a node each: the log of the links between them, over those that chance gives."""
        found, expected = (
            features.multiply(self.counts[others]).sum(axis=1),
            (features @ self.shares) * self.totals[others],
        )
        return np.log((found + SMOOTHING) / (expected + SMOOTHING))


@once_per_graph
def affinity(graph: Graph, side: int, column: str) -> Affinity:
    """That of one column of a side."""
    links = (graph.readers, graph.history)[side]
    counts = links @ features_of(graph, side).by_column[column]
    return Affinity(counts, counts.sum(axis=0) / max(links.nnz, 1), degrees(links))


class FeatureLinks(NamedTuple):
    """The steps between one side's nodes, their features and the other side."""

    features: Sparse  # node by feature, where a feature weighs more if it is rare, unless it has next to no links
    postings: Sparse  # feature by node, in shares of 1 that go by the root of a node's links
    shares: Sparse  # feature by the other side's node: its share of the feature's links


@once_per_graph
def feature_links(graph: Graph, side: int) -> FeatureLinks:
    """Those of all the side's columns together."""
    links = (graph.history, graph.readers)[side]
    features = features_of(graph, side).joined(links.shape[0])
    postings, warm = transposed(features), features.T @ (degrees(links) > 0).astype(np.float32)
    weights = np.log1p(links.shape[0] / (warm + 1)) * warm / (warm + TRUSTED_FROM)
    by_links = row_normalised(scaled(postings, columns=np.sqrt(degrees(links) + 1)))
    return FeatureLinks(scaled(features, columns=weights), by_links, row_normalised(postings @ links))


def _between_quantiles(places: np.ndarray) -> Sparse:
    nodes = np.flatnonzero(~np.isnan(places))
    lower, beyond = np.divmod(places[nodes] * (BINS - 1), 1)
    entries = np.append(1 - beyond, beyond), (np.tile(nodes, 2), np.append(lower, lower + 1).astype(int))
    return Sparse(entries, shape=(len(places), BINS), dtype=np.float32)


def _shared(cells: list, kind: str) -> Sparse:
    require_full_install("attributes that are categories or text")
    from sklearn.feature_extraction.text import TfidfVectorizer

    from linkstack.common.read.text import WORD

    def members(cell: str | list[str]) -> list[str]:
        return [member.casefold() for member in (cell if isinstance(cell, list) else [cell]) if member]

    splitting = {"token_pattern": WORD, "stop_words": "english"} if kind == "text" else {"analyzer": members}
    counter = TfidfVectorizer(**splitting, min_df=2, max_features=MOST_FEATURES, norm="l1", dtype=np.float32)
    try:
        return Sparse(counter.fit_transform(cells))
    except ValueError:  # no two nodes share a feature
        return Sparse((len(cells), 1), dtype=np.float32)
