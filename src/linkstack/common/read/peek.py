"""Look at a table's header alone, quickly and without pandas, as a plan must."""

import gzip
from itertools import islice
from pathlib import Path

from linkstack.common.read.headers import SAMPLE_LINES, find_start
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


def _text_header(path: Path, wanted: Wanted, has_header: bool | None) -> list[str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        lines = islice(iter(lambda: file.readline(100_000), ""), SAMPLE_LINES)
        sample = {number: line.rstrip("\n") for number, line in enumerate(lines) if line.strip(" \t\n,;")}
    return find_start(sample, wanted, has_header).header
