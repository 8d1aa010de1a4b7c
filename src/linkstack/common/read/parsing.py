"""Split a text table's lines into cells, and keep each row's line number."""

import csv
import io
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from linkstack.common.errors import InputError
from linkstack.common.read.headers import SAMPLE_LINES, SPACES, Start, find_start, quotes_are_text, split_line
from linkstack.common.read.names import Wanted

WIDEST, BLOCK = 100, 2**22  # the columns that a search takes in, and the bytes that Arrow splits at a time


class Layout(NamedTuple):
    """What a table's first lines show: where its rows start, and how many cells they have."""

    start: Start
    width: int

    @classmethod
    def of(cls, text: Iterable[str], wanted: Wanted, has_header: bool | None) -> Self | None:
        """Look at the first lines of `text`. A blank text has no layout."""
        every = (line.removesuffix("\n") for line in text)
        lines = ((number, line) for number, line in enumerate(every, start=1) if line.strip(" \t,;"))
        if not (sample := dict(islice(lines, SAMPLE_LINES))):
            return None
        start = find_start(sample, wanted, has_header)
        widths = (len(split_line(line, start.delimiter)) for at, line in sample.items() if at >= start.first_row)
        return cls(start, max([len(start.header), *widths]))

    def below_the_top(self, text: str) -> str:
        """The same text from its first row on."""
        above = self.start.first_row - 1
        return "".join(text.split("\n", above)[above:])

    def regular_rows(self, data: bytes) -> pd.DataFrame | None:
        """Those of a whole file in which, as programs write them, each line has every cell and no stray space or quote.

        Arrow splits such lines several times as fast as pandas. For any other file there is nothing.
        """
        between, body = self.start.delimiter, io.BytesIO(data)
        above = b"".join(islice(body, self.start.first_row - 1))
        if between not in f",;\t{SPACES}" or not 1 < self.width <= WIDEST or above.count(b"\r") != above.count(b"\r\n"):
            return None
        rest = pa.py_buffer(data)[len(above) or len(BOM_UTF8) * data.startswith(BOM_UTF8) :]
        tab = between * (between == "\t")  # with tabs, a quote may be text
        cell = rf'(?:"(?:[^"\r\n\0{tab}]|"")*"|[^" \0\r\n{between}][^"\0\r\n{between}]*)?'
        cell = r'[^"\s\0]+' if between == SPACES else cell
        if not _is_all(rest, rf"(?:{cell}(?:{between}{cell}){{{self.width - 1}}}\r?\n)+"):
            return None
        names = list(map(str, range(self.width)))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(rest),
                pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK),
                pyarrow.csv.ParseOptions(delimiter=between),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )
        except pa.ArrowInvalid:  # a line is longer than a block, or is not UTF-8
            return None
        rows = table.to_pandas().set_axis(range(self.width), axis=1)
        return rows.set_axis(rows.index + self.start.first_row)

    def rows(self, path: Path, text: str, first_line: int) -> pd.DataFrame:
        """The cells of whole rows, which start at this line of the file. Blank rows are among them."""
        delimiter, body = self.start.delimiter, text.encode()
        quoted = b'"' in body and not quotes_are_text(_lines_of(body), delimiter, self.width)
        starts = (
            np.fromiter(self._row_starts(path, body, first_line), np.int64)
            if quoted and not self._is_plain(body)
            else None
        )
        # Blank lines stand in for what is above, so that pandas counts lines as an editor does. One of them is read,
        # or a first row with a cell too many would pass for one with an index.
        skipped = max(first_line - 2, 0)
        rows = pd.read_csv(
            io.BytesIO(b"\n" * (first_line - 1) + body),
            sep=r"\s+" if delimiter == SPACES else delimiter,
            names=range(self.width),
            dtype=str,
            na_filter=False,
            skiprows=skipped,
            skip_blank_lines=False,
            skipinitialspace=True,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        ).iloc[first_line - 1 - skipped :]
        return rows.set_axis(rows.index + 1 + skipped if starts is None else starts)

    def _is_plain(self, body: bytes) -> bool:
        """Whether each line is one row, in which quotes only wrap whole cells. One search shows that for a million."""
        if self.start.delimiter not in ",;\t":
            return False
        between = self.start.delimiter
        cell = rf'(?:"(?:[^"\n]|"")*"|[^"\n{between}]*)'
        rows = rf"(?:{cell}(?:{between}{cell}){{0,{min(self.width, WIDEST) - 1}}}\n)*"
        return _is_all(pa.py_buffer(body), rows)

    def _row_starts(self, path: Path, body: bytes, first_line: int) -> Iterator[int]:
        """Yield each row's first line. pandas is faster, but drops stray quotes and counts a multi-line cell as one."""
        delimiter, lines = self.start.delimiter, _lines_of(body)
        if delimiter == SPACES:  # csv must split where pandas does
            lines = (line.replace("\t", " ").strip(" \n") for line in lines)
        reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), first_line
        try:
            for cells in reader:
                if len(cells) > self.width:
                    raise InputError(
                        f"{path}, line {line}: more cells than the lines above have. Quote text that holds a separator."
                    )
                yield line
                line = first_line + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{path}, line {line}: a cell starts with a quote, but does not end with one ({error}). "
                "Put the whole cell in quotes, and double those inside it."
            ) from None


def as_one_cell(content: pa.Buffer) -> pa.Array:
    """Bytes for Arrow to work on, without a copy."""
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, pa.py_buffer(np.array([0, len(content)])), content])


def _is_all(content: pa.Buffer, pattern: str) -> bool:
    return bool(pc.match_substring_regex(as_one_cell(content), f"^{pattern}$")[0].as_py())


def _lines_of(body: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(body), "utf-8")
