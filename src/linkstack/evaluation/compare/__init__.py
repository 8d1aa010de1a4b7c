"""The target `compare`: several models on the same snapshots, over several seeds, in one table."""
