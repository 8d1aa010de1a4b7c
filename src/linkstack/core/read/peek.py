"""Look at a table's header alone, quickly and without pandas, as a plan must."""

import gzip
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from linkstack.core.read.headers import SAMPLE_LINES, find_start


def has_any_column(path: Path, names: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether the header that holds `names` also holds one of `wanted`, in any case.

    A file that cannot be read has none. The job that reads it says what is wrong.
    """
    try:
        header = _parquet_header(path) if ".parquet" in path.suffixes else _text_header(path, names, wanted)
    except Exception:  # gzip, csv and Arrow each have errors of their own
        return False
    return bool({name.casefold() for name in header} & {name.casefold() for name in wanted})


def _parquet_header(path: Path) -> list[str]:
    import pyarrow as pa
    from pyarrow import parquet

    return parquet.read_schema(
        pa.BufferReader(gzip.decompress(path.read_bytes())) if path.suffix == ".gz" else path
    ).names


def _text_header(path: Path, names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        lines = islice(iter(lambda: file.readline(100_000), ""), SAMPLE_LINES)
        sample = {number: line.rstrip("\n") for number, line in enumerate(lines) if line.strip(" \t\n,;")}
    return find_start(sample, names, wanted).header
