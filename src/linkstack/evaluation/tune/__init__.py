"""The target `tune`: search the settings of the stacker, on the columns that a run has cached."""
