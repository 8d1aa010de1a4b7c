"""Papers as a command line names them: by ids, DOIs or files."""

from collections.abc import Iterable
from pathlib import Path

from linkstack.bibliography.catalogue import Catalogue
from linkstack.bibliography.reading import Reading
from linkstack.bibliography.works import Work
from linkstack.core.errors import InputError


def named_works(given: Iterable[str], catalogue: Catalogue, or_words: bool = False) -> list[Work]:
    """With `or_words`, a text that has a space stands for a paper with that title."""
    works: list[Work] = []
    for text in given:
        if is_a_file(text):
            works += Reading().works([Path(text)])
        elif paper := catalogue.paper_id(text):
            works.append(catalogue.work(paper))
        elif or_words and " " in text.strip() and not Path(text).suffix[1:].isalpha():
            works.append(Work(title=text))
        else:
            advice = " For a single word, use --title." if or_words and text.isalpha() else ""
            raise InputError(f"{text!r} is no file, and no id or DOI of a paper in {catalogue.folder}.{advice}")
    return works


def is_a_file(text: str) -> bool:
    """A text may be too long for a file's name."""
    return len(text.encode()) < 255 and Path(text).is_file()
