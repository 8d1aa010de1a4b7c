"""Look at a table's header alone, quickly and without pandas, as a plan must."""

import gzip
from itertools import islice
from pathlib import Path

from linkstack.common.read.headers import SAMPLE_LINES, find_start, split_line
from linkstack.common.read.names import Wanted


def columns_in(path: Path, wanted: Wanted, has_header: bool | None = None) -> list[str]:
    """A table's header, with the wanted columns under their wanted names."""
    return wanted.named(header_in(path, wanted, has_header))


def header_in(path: Path, wanted: Wanted, has_header: bool | None = None) -> list[str]:
    """A table's header as it is written. A file that cannot be read has none, and the job that reads it says why."""
    try:
        return _parquet_header(path) if ".parquet" in path.suffixes else _text_header(path, wanted, has_header)
    except Exception:  # gzip, csv and Arrow each have errors of their own
        return []


def _parquet_header(path: Path) -> list[str]:
    import pyarrow as pa
    from pyarrow import parquet

    return parquet.read_schema(
        pa.BufferReader(gzip.decompress(path.read_bytes())) if path.suffix == ".gz" else path
    ).names


def first_cells(path: Path) -> list[list[str]]:
    """Those of the first lines of a text table whose header can be read, but for its comments."""
    lines = {number: line for number, line in _first_lines(path).items() if not line.startswith("#")}
    delimiter = find_start(lines, Wanted([]), False).delimiter if lines else ","
    return [split_line(line, delimiter) for line in lines.values()]


def _text_header(path: Path, wanted: Wanted, has_header: bool | None) -> list[str]:
    return find_start(_first_lines(path), wanted, has_header).header


def _first_lines(path: Path) -> dict[int, str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        lines = islice(iter(lambda: file.readline(100_000), ""), SAMPLE_LINES)
        return {number: line.rstrip("\n") for number, line in enumerate(lines) if line.strip(" \t\n,;")}
