"""The retrievers for a graph with one kind of node."""
