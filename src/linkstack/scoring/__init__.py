"""From the stacker's training rows to the submission: the cascade, the saved scorer, calibration and the cutoff."""
