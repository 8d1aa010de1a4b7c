"""The parts of a report: an offline page, its plots, and cards that several workflows show."""
