"""Small graphs with one kind of node."""

import numpy as np

from helpers import make_graph


def network_of(nodes, edges, kind, vectors=None):
    edges = np.array(edges).reshape(-1, 2)
    rows = np.unique(np.vstack([edges, edges[:, ::-1]]), axis=0) if kind == "undirected" else edges
    return make_graph(nodes, nodes, rows, vectors=vectors).changed(kind=kind)


def planted_edges(nodes=200, groups=10, seed=0):
    """Links mostly stay within a group, which is a node's number modulo `groups`. They point to the lower number."""
    numbers = np.arange(nodes)
    chance = np.where(numbers[:, None] % groups == numbers % groups, 0.45, 0.004)
    return np.argwhere(np.tril(np.random.default_rng(seed).random((nodes, nodes)) < chance, -1))
