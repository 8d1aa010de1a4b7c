"""Recommend papers to authors by stacking several views of a citation graph."""
