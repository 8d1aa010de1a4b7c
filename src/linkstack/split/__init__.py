"""From the dataset to splits: a training graph, and the links that are held out from it."""
