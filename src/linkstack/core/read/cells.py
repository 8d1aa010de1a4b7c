"""From a table as people save it, in text or Parquet and gzipped or not, to its header and its cells as text."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from linkstack.core.errors import InputError
from linkstack.core.read.headers import SAMPLE_LINES, SPACES, find_start, split_line
from linkstack.core.store.files import refuse_lfs_pointer

MOST_BYTES, MOST_ROWS = 10**9, 10**8


class Cells(NamedTuple):
    """A table as text. The columns of `rows` are numbered from 0, and `header` gives their names in that order."""

    header: list[str]  # empty if there is none
    header_line: int
    rows: pd.DataFrame  # indexed by line number, without the blank ones


def read_cells(path: Path, names: Sequence[str], optional: Sequence[str] = ()) -> Cells:
    """Read a text or Parquet table, gzipped or not, and return its header and its cells as text.

    In text, the header is the line that holds all of `names`, in any case. Failing that, the rows start at the first
    number. `optional` names further columns that the header may hold. An unreadable file raises `InputError`.
    """
    with _faults_named(path):
        data = _read_bytes(path)
        is_parquet = ".parquet" in path.suffixes
        header, line, rows = _from_parquet(data, names) if is_parquet else _from_text(path, data, names, optional)
    spelling = {name.casefold(): name for name in (*names, *optional) if name not in header}
    return Cells([spelling.get(name.casefold(), name) for name in header], line, rows[(rows != "").any(axis=1)])


def read_lines(path: Path) -> pd.Series:
    """Return a text file's stripped lines, indexed by line number. Blank lines and # comments are left out."""
    with _faults_named(path):
        lines = pd.Series(_read_bytes(path).decode("utf-8-sig").splitlines(), dtype="string[pyarrow]").str.strip()
    lines.index += 1
    return lines[(lines != "") & ~lines.str.startswith("#")]


@contextmanager
def _faults_named(path: Path) -> Iterator[None]:
    refuse_lfs_pointer(path)
    try:
        yield
    except InputError:
        raise
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file again as UTF-8.") from None
    except (OSError, ValueError, csv.Error, pa.ArrowException) as error:
        raise InputError(f"{path}: {str(error).split('C error: ')[-1].strip()}") from None


def _read_bytes(path: Path) -> bytes:
    """Measured first, in pieces, so that a refusal needs no memory. The stream unzips a .gz."""
    with pa.input_stream(str(path)) as stream:
        sizes = accumulate(map(len, iter(lambda: stream.read(2**24), b"")))
        if any(size > MOST_BYTES for size in sizes):
            raise ValueError(f"a table may hold up to {MOST_BYTES / 1e9:g} GB, unzipped")
    with pa.input_stream(str(path)) as stream:
        return stream.read()


def _from_parquet(data: bytes, names: Sequence[str]) -> Cells:
    if parquet.read_metadata(io.BytesIO(data)).num_rows > MOST_ROWS:
        raise ValueError(f"a table may hold up to {MOST_ROWS:,} rows")
    table = pd.read_parquet(io.BytesIO(data), dtype_backend="pyarrow")
    nested = [str(name) for name, kind in table.dtypes.items() if pa.types.is_nested(kind.pyarrow_dtype)]
    if wanted := {name.casefold() for name in nested} & {name.casefold() for name in names}:
        raise ValueError(f"column {min(wanted)} holds lists or records. Give each pair a row of its own.")
    table = table.reset_index(drop=table.index.names == [None])
    rows = table.astype("string").fillna("").set_axis(range(table.shape[1]), axis=1)
    return Cells([str(name) for name in table], 0, rows.set_axis(range(1, len(rows) + 1)))


def _from_text(path: Path, data: bytes, names: Sequence[str], optional: Sequence[str]) -> Cells:
    text = io.StringIO(data.decode("utf-8-sig"), newline=None)
    lines = ((number, line.rstrip("\n")) for number, line in enumerate(text, start=1) if line.strip(" \t\n,;"))
    sample = dict(islice(lines, SAMPLE_LINES))
    if not sample:
        return Cells([], 0, pd.DataFrame())
    delimiter, header, header_line, first_row = find_start(sample, names, optional)
    width = max([len(header), *(len(split_line(line, delimiter)) for at, line in sample.items() if at >= first_row)])
    # Blank lines stand in for what is above the rows, so that pandas counts lines as an editor does.
    text.seek(0)
    for _ in range(first_row - 1):
        text.readline()
    body = ("\n" * (first_row - 1) + text.read()).encode()
    starts = np.fromiter(_row_starts(path, body, delimiter, width), np.int64) if b'"' in body else None
    rows = pd.read_csv(
        io.BytesIO(body),
        sep=r"\s+" if delimiter == SPACES else delimiter,
        names=range(width),
        dtype=str,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    rows.index = rows.index + 1 if starts is None else starts
    return Cells(header, header_line, rows)


def _row_starts(path: Path, body: bytes, delimiter: str, width: int) -> Iterator[int]:
    """Yield each row's first line. pandas is faster, but drops stray quotes and counts a multi-line cell as one."""
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(body), "utf-8")
    if delimiter == SPACES:  # csv must split where pandas does
        lines = (line.replace("\t", " ").strip(" \n") for line in lines)
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if len(cells) > width:
                raise InputError(
                    f"{path}, line {line}: more cells than the lines above have. Quote text that holds a separator."
                )
            yield line
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a cell starts with a quote, but does not end with one ({error}). "
            "Put the whole cell in quotes, and double those inside it."
        ) from None
