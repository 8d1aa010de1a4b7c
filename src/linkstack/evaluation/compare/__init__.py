"""The target `compare`: several models on the same training graphs, over several seeds, in one table."""
