"""Stage 2: models that turn named columns into probabilities, behind one interface."""
