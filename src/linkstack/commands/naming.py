"""Papers as a command line names them: by ids, DOIs or files."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from linkstack.bibliography.catalogue import Catalogue
from linkstack.bibliography.cleaning import doi_in
from linkstack.bibliography.formats.files import OtherFormatError
from linkstack.bibliography.formats.tables import rows_of
from linkstack.bibliography.reading import Reading
from linkstack.bibliography.works import Work
from linkstack.core.errors import InputError
from linkstack.core.store.spreadsheets import from_text_cell

BETWEEN_DOIS = re.compile(r"[,;]?\s+|[,;](?=10\.|https?:)")
WORDS = re.compile(r"[^\W\d_]+|.*\S\s+\S.*(?<!\.\w{3})(?<!\.\w{4})")  # unlike an id, or a file's name


def named_works(given: Iterable[str], catalogue: Catalogue, verdict: str, or_words: bool = False) -> list[Work]:
    """A table of decisions gives only the papers with this `verdict`. With `or_words`, words stand for a title."""
    works: list[Work] = []
    for text in given:
        if is_a_file(text):
            works += _entries(Path(text), verdict)
        elif paper := catalogue.paper_id(text):
            works.append(catalogue.work(paper))
        elif len(dois := BETWEEN_DOIS.split(text.strip(",; "))) > 1 and all(map(doi_in, dois)):
            works += named_works(dois, catalogue, verdict)
        elif or_words and WORDS.fullmatch(text.strip()) and not doi_in(text):
            works.append(Work(title=text))
        else:
            raise InputError(f"{text!r} is no file, and no id or DOI of a paper in {catalogue.folder}")
    return works


def is_a_file(text: str) -> bool:
    """A text may be too long for a file's name."""
    return len(text.encode()) < 255 and Path(text).is_file()


def _entries(path: Path, verdict: str) -> list[Work]:
    others = set[str]()
    with suppress(OtherFormatError):
        rows = rows_of(path, ["decision"]) if path.suffix.lower() == ".csv" else ()
        others = {
            from_text_cell(row.get("paper", "")) for _, row in rows if verdict not in (row.get("decision"), "clear")
        }
    return [work for work in Reading().works([path]) if work.ids.get("paper") not in others]
