"""Recommend papers to authors by stacking several views of a citation graph."""

from linkstack.core.machine import find_room_for_caches as _find_room_for_caches

_find_room_for_caches()  # before numba or Snakemake is imported
