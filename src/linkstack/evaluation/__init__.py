"""How good a run is: the comparison of models, the quality of lists, and the report."""
