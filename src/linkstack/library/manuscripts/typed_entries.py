"""A reference as it is printed, in a `bibitem`."""

import re

from linkstack.library.cleaning import doi_in
from linkstack.library.works import Work

NEW_BLOCK = "\u00b6"
SENTENCE_END = re.compile(r"\.[:,]?\s+|(?<=\?)\s+|\(\d{4}[a-z]?\)[.,:]?\s*")
ENDS_AS_NAMES_DO = re.compile(r"\b(?:[A-Z]{1,2}|al)$")
LAST_AUTHOR = re.compile(r"(?:(?:van|von|der?) )*[^\s,]+, ")


def typed_entry(text: str, links: list[str]) -> Work:
    """Its title is in quotes, or in its second block, or else follows the names."""
    quoted, blocks = re.search('[“"](.+?)[”"]', text), text.split(NEW_BLOCK)
    title = quoted[1] if quoted else blocks[1] if blocks[1:] else _after_the_names(text)
    years = re.findall(r"(?<![\w./\u2013-])(?:19|20)\d\d(?![\d\u2013-]|\.\d)", text)
    doi = next(filter(None, map(doi_in, [*links, text])), "")
    return Work(title=title.strip(" .,"), doi=doi, date=years[-1] if years else "")


def _after_the_names(text: str) -> str:
    """Where initials come first, the last name runs on into the title, and commas end both."""
    for sentence in map(str.strip, SENTENCE_END.split(text)):
        if len(sentence.split()) > 2 and not ENDS_AS_NAMES_DO.search(sentence):
            return sentence.split(", ")[1] if text[1:2] == "." and LAST_AUTHOR.match(sentence) else sentence
    return text
