"""From a table as people save it, in text or Parquet and gzipped or not, to its header and its cells as text."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from linkstack.core.errors import InputError
from linkstack.core.files import refuse_lfs_pointer

MOST_BYTES, MOST_ROWS = 10**9, 10**8
SAMPLE_LINES = 200
NUMBER = re.compile(r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?")
STARTS_WITH_NUMBER = re.compile(r"""[\s"',;]*[-+]?\d""")
TWO_NUMBERS = re.compile(r"\d[\s\"',;]+\d")
SPACES = " "


class Cells(NamedTuple):
    header: list[str]  # empty if there is none
    header_line: int
    rows: pd.DataFrame  # indexed by line number, without the blank ones


def read_cells(path: Path, names: Sequence[str], optional: Sequence[str] = ()) -> Cells:
    """The header is the line that holds `names`, in any case. Failing that, the rows start at the first number."""
    refuse_lfs_pointer(path)
    try:
        data = _read_bytes(path)
        header, line, rows = _from_parquet(data) if ".parquet" in path.suffixes else _from_text(data, names)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file again as UTF-8.") from None
    except (OSError, ValueError, csv.Error, pa.ArrowException) as error:
        raise InputError(f"{path}: {str(error).split('C error: ')[-1].strip()}") from None
    spelling = {name.casefold(): name for name in (*names, *optional) if name not in header}
    return Cells([spelling.get(name.casefold(), name) for name in header], line, rows[(rows != "").any(axis=1)])


def _read_bytes(path: Path) -> bytes:
    """Measured first, in pieces, so that a refusal needs no memory. The stream unzips a .gz."""
    with pa.input_stream(str(path)) as stream:
        sizes = accumulate(map(len, iter(lambda: stream.read(2**24), b"")))
        if any(size > MOST_BYTES for size in sizes):
            raise ValueError(f"a table may hold up to {MOST_BYTES / 1e9:g} GB, unzipped")
    with pa.input_stream(str(path)) as stream:
        return stream.read()


def _from_parquet(data: bytes) -> Cells:
    if parquet.read_metadata(io.BytesIO(data)).num_rows > MOST_ROWS:
        raise ValueError(f"a table may hold up to {MOST_ROWS:,} rows")
    table = pd.read_parquet(io.BytesIO(data), dtype_backend="pyarrow")
    table = table.reset_index(drop=table.index.names == [None])
    rows = table.astype("string").fillna("").set_axis(range(table.shape[1]), axis=1)
    return Cells([str(name) for name in table], 0, rows.set_axis(range(1, len(rows) + 1)))


def _from_text(data: bytes, names: Sequence[str]) -> Cells:
    text = io.StringIO(data.decode("utf-8-sig"), newline=None)
    lines = ((number, line.rstrip("\n")) for number, line in enumerate(text, start=1) if line.strip(" \t\n,;"))
    sample = dict(islice(lines, SAMPLE_LINES))
    if not sample:
        return Cells([], 0, pd.DataFrame())
    delimiter, header_line, first_row = _named_header(sample, names) or _around_numbers(sample)
    header = _split(sample[header_line].lstrip("#"), delimiter) if header_line else []
    width = max(len(_split(line, delimiter)) for number, line in sample.items() if number >= (header_line or first_row))
    # Blank lines stand in for what is above the rows, so that pandas counts lines as an editor does.
    text.seek(0)
    for _ in range(first_row - 1):
        text.readline()
    rows = pd.read_csv(
        io.BytesIO(b"\n" * (first_row - 1) + text.read().encode()),
        sep=r"\s+" if delimiter == SPACES else delimiter,
        names=range(width),
        dtype=str,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    rows.index += 1
    if b'"' in data:  # a quoted cell may span lines
        breaks = rows.apply(lambda cells: cells.str.count("\n")).sum(axis=1).to_numpy(int)
        rows.index += breaks.cumsum() - breaks
    return Cells(header, header_line, rows)


def _named_header(sample: dict[int, str], names: Sequence[str]) -> tuple[str, int, int] | None:
    """The delimiter, the header's line and the first row's. A title may hold the names too, among more words."""
    found, wanted = [], {name.casefold() for name in names}
    for number, line in sample.items():
        if all(name in line.casefold() for name in wanted):
            delimiter = _sniff(line, otherwise=SPACES if len(line.split()) > 1 else ",")
            if wanted <= set(cells := _split(line.lstrip("#").casefold(), delimiter)):
                found.append((delimiter == SPACES, len(cells), number, delimiter))
    if not found:
        return None
    *_, number, delimiter = min(found)
    above = [line for earlier, line in sample.items() if earlier < number]
    if any(all(map(NUMBER.fullmatch, _split(line, delimiter))) for line in above):
        return None  # rows, not a title
    return delimiter, number, number + 1


def _around_numbers(sample: dict[int, str]) -> tuple[str, int, int]:
    """The same, where the header is missing or has other names: it is the line above the rows, if it is as wide."""
    numeric = {number: line for number, line in sample.items() if STARTS_WITH_NUMBER.match(line)}
    if not numeric:
        return _sniff(sample[min(sample)]), min(sample), min(sample) + 1
    whole_row = next(filter(TWO_NUMBERS.search, numeric.values()), sample[max(sample)])
    delimiter, first_row = _sniff(whole_row), min(numeric)
    width, header_line = sum(map(bool, _split(sample[first_row], delimiter))), 0
    for number in (number for number in sample if number < first_row):
        cells = _split(sample[number].lstrip("#"), delimiter)
        as_wide, has_number = sum(map(bool, cells)) == width, any(map(NUMBER.fullmatch, cells))
        if as_wide and has_number and not sample[number].startswith("#"):  # a damaged row must not pass for a title
            return delimiter, header_line, number
        header_line = number if as_wide and not has_number else 0
    return delimiter, header_line, first_row


def _sniff(line: str, otherwise: str = SPACES) -> str:
    try:
        return csv.Sniffer().sniff(line, ",\t;").delimiter
    except csv.Error:
        return otherwise


def _split(line: str, delimiter: str) -> list[str]:
    line = " ".join(line.split()) if delimiter == SPACES else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
