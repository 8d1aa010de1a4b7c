"""Web of Science's plain text and tab-delimited files."""

import csv
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

import wosfile
from wosfile.read import sniff_encoding

from linkstack.bibliography.cleaning import date_of, doi_in, first_page, is_retracted, plain
from linkstack.bibliography.formats.files import OtherFormatError, lines_of
from linkstack.bibliography.works import Person, Work
from linkstack.core.errors import InputError


def read_wos(path: Path) -> Iterator[Work]:
    """The records of a savedrecs.txt in either layout, or of several that were joined into one file."""
    with path.open("rb") as file:
        lines = lines_of(path, sniff_encoding(file))  # older exports are UTF-16
    first = next(lines, "")
    if first.startswith("PT\t"):
        rows = wosfile.TabDelimitedReader(chain([first], lines), quoting=csv.QUOTE_NONE)
        yield from (from_wos_tags(row) for row in rows if row["PT"] != "PT" and any(row.values()))
    elif first.startswith("FN "):
        # wosfile stops at the first batch's end, and fails on a tag with no value. Blank lines keep its count right.
        body: Iterator[str] = ("\n" if line[:2] in ("FN", "VR", "EF") or _is_bare_tag(line) else line for line in lines)
        body = _with_closed_records(path, body)
        next(body, "")
        reader = wosfile.PlainTextReader(chain([first, "VR 1.0"], body, ["EF"]))
        try:
            yield from map(from_wos_tags, reader)
        except InputError:
            raise
        except (wosfile.ReadError, ValueError, NotImplementedError):
            raise InputError(f"{path}, line {reader.current_line - 1}: this record is damaged or cut short") from None
    else:
        raise OtherFormatError(f"{path} is no export from Web of Science, which starts with FN or PT")


def from_wos_tags(record: Mapping[str, str | None]) -> Work:
    """A work from its fields, by their two-letter tags."""

    def text(*tags: str) -> str:
        return plain(next(filter(None, map(record.get, tags)), ""))

    return Work(
        ids={"wos": text("UT").replace("ISI:", "WOS:")} if text("UT") else {},
        doi=doi_in(record.get("DI")),
        date=date_of(text("PY"), text("PD"), text("EA")),
        title=text("TI"),
        abstract=text("AB"),
        authors=[Person(name) for name in text("AF", "AU").split("; ") if name not in ("", "[Anonymous]")],
        venue=text("SO"),
        volume=text("VL"),
        page=first_page(text("BP", "AR")),
        references=[reference for reference in (record.get("CR") or "").split("; ") if reference],
        retracted=is_retracted(text("TI"), text("DT")),
    )


def _with_closed_records(path: Path, lines: Iterator[str]) -> Iterator[str]:
    """wosfile would let the next record's fields replace those of one that lacks its end."""
    started = 0
    for number, line in enumerate(lines, start=2):
        if line.startswith("PT ") and started:
            raise InputError(f"{path}, line {started}: this record has no `ER` at its end. Is the file cut short?")
        if line.startswith("ER"):
            started = 0
        elif line.strip() and not started:
            started = number
        yield line


def _is_bare_tag(line: str) -> bool:
    return len(line.rstrip()) in (0, 2) and line[:2] not in ("ER", "PT")
