"""Feature blocks. Each module has `columns(graph, pairs)`, and a line in `linkstack.papers.blocks`."""
