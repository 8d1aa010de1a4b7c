"""Recommend papers to authors by stacking several models of a citation graph."""

import logging as _logging

from linkstack.common.machine import find_room_for_caches as _find_room_for_caches

_find_room_for_caches()  # before numba or Snakemake is imported
_logging.getLogger(__name__).addHandler(_logging.NullHandler())  # the library prints nothing by itself
