"""The training graph, and what can be worked out from it: paths, peers, similarities and ranks."""

from linkstack.graph.relations import Graph, once_per_graph

__all__ = ["Graph", "once_per_graph"]
