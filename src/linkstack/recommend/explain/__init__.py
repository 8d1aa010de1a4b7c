"""Why a paper is on a list, and where in a draft it belongs."""
