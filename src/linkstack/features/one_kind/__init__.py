"""Blocks for a graph with one kind of node. A pair's first end is its `source`, and the other its `target`."""
