# Preset full, for a graph with one kind of node.
extends: fast
