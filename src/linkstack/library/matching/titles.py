"""The one rule by which an entry's title, with no id or DOI to go by, is taken to name a work."""

from linkstack.library.matching.evidence import SURE, evidence
from linkstack.library.matching.match_keys import MatchKeys

BESIDE_THE_TITLE = 4  # points of evidence: a long title needs nothing else, and a short one its year or its author
YEARS_IN_PRESS = 3


def is_named_by(entry: MatchKeys, work: MatchKeys, enough: int = BESIDE_THE_TITLE) -> bool:
    """Whether the work has the entry's title, and nothing speaks against it. A title that differs needs far more."""
    if _is_by_another(entry, work) or (entry.year and work.year and abs(entry.year - work.year) > YEARS_IN_PRESS):
        return False
    if entry.titles[:1] != work.titles[:1]:
        enough = SURE
    elif entry.year:
        enough = max(enough, BESIDE_THE_TITLE + 1)
    return evidence(entry._replace(doi=""), work) >= enough


def _is_by_another(entry: MatchKeys, work: MatchKeys) -> bool:
    is_swapped = (entry.family[:1], entry.initial) == (work.initial, work.family[:1])  # as Ana, Berg for Berg, A.
    return bool(entry.family and work.family) and entry.family[-4:] != work.family[-4:] and not is_swapped
