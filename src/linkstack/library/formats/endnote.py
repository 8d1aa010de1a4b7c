"""EndNote's XML, which Zotero and Mendeley also write."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers.expat import errors

from linkstack.common.errors import InputError
from linkstack.library.cleaning import date_of, doi_in, first_page, is_retracted, last_page, plain
from linkstack.library.formats.files import (
    CUT_SHORT,
    DEEPEST,
    EXPORT_AGAIN,
    MEND_OR_EXPORT,
    OtherFormatError,
    lines_of,
    too_deep,
)
from linkstack.library.formats.labels import NOTES, labels_in
from linkstack.library.kinds import kind_of, venue_of
from linkstack.library.matching.names import as_person
from linkstack.library.works import Work

FAULTS = {
    errors.XML_ERROR_TAG_MISMATCH: "a tag is closed that is not the open one",
    errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: "more follows the end of the XML, as when two files are joined",
    errors.XML_ERROR_UNDEFINED_ENTITY: "a sign is written as HTML would, such as `&nbsp;`, which XML does not know",
}
# For a type that comes without its name.
BY_NUMBER = {
    **{"5": "chapter", "6": "book", "10": "conference", "17": "article"},
    **{"27": "report", "28": "book", "32": "thesis", "47": "conference"},
}


def read_endnote(path: Path) -> Iterator[Work]:
    """The elements `record` within `records`."""
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    within, count, is_all_read = list[str](), 0, False
    try:
        for number, line in enumerate(lines_of(path), start=1):
            if "<!ENTITY" in line:  # which could unfold to any size
                raise OtherFormatError(f"{path}, line {number}: EndNote's XML defines no entities")
            parser.feed(line)
            for event, element in parser.read_events():  # type: ignore[misc]
                assert isinstance(element, Element)
                if event == "start":
                    within.append(element.tag)
                elif within.pop() == "record" and within[-1:] == ["records"]:
                    count += 1
                    yield _work(element)
                    element.clear()
                if len(within) > DEEPEST:
                    raise too_deep(path, number)
        is_all_read = True
        parser.close()
    except ParseError as error:
        fault = FAULTS.get(errors.messages[error.code], "a tag is damaged, or `&` or `<` stands bare in a text")
        fault = f"{fault}. {MEND_OR_EXPORT}" if within or count else f"this is not XML. {EXPORT_AGAIN}"
        fault = f"the file ends before its XML does. {CUT_SHORT}" if is_all_read and within else fault
        raise InputError(f"{path}, line {error.position[0]}: {fault}") from None
    if not count:
        raise OtherFormatError(f"{path} is not EndNote's XML")


def _work(record: Element) -> Work:
    def every(*places: str) -> list[str]:
        texts = (plain("".join(found.itertext())) for place in places for found in record.iterfind(place))
        return list(filter(None, texts))

    def text(*places: str) -> str:
        return next(iter(every(*places)), "")

    links = [link for link in every("urls//url") if "doi.org/" in link]
    kind = kind_of(*(found.get("name") or BY_NUMBER.get(text("ref-type"), "") for found in record.iterfind("ref-type")))
    source = text("titles/secondary-title", "periodical/full-title")
    return Work(
        doi=doi_in(text("electronic-resource-num")) or doi_in(" ".join(links)),
        date=date_of(text("dates/year"), text("dates/pub-dates/date")),
        title=text("titles/title"),
        abstract=text("abstract"),
        authors=list(map(as_person, every("contributors/authors/author"))),
        venue=venue_of(kind, text("titles/title"), text("volume"), source, text("publisher")),
        volume=text("volume"),
        page=first_page(text("pages")),
        last_page=last_page(text("pages")),
        retracted=is_retracted(text("titles/title")),
        labels=labels_in({NOTES: " ".join(every("notes", "research-notes"))}),
        type=kind,
    )
