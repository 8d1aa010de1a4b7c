"""Stage 2: models that turn named columns into probabilities, behind one interface.

Each stacker is a folder. Its `__init__.py` declares it, and imports the model only to fit or to load one,
since every run reads the declarations and torch is slow to import.
"""
