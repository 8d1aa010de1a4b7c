"""What all formats share: a file's lines, the limits on its size, and the error for a file of another kind."""

import io
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from linkstack.common.errors import InputError

MOST_EXPANSION, ALWAYS_FINE = 100, 50 * 10**6  # real exports unzip to 5 to 15 times their size
LONGEST_LINE = 250 * 10**6  # characters. A JSON file may be one line
LONGEST_CELL, LONGEST_TEXT = 10**7, 10**5  # a cell may list references, and a text is a title, an abstract or the like
DEEPEST = 50  # levels of braces or brackets
EXPORT_AGAIN = "Download or export it again."
MEND_OR_EXPORT = "Mend it in a text editor, or export it again."
CUT_SHORT = f"Is the file cut short? {EXPORT_AGAIN}"


class OtherFormatError(InputError):
    """A file is not in the format that its name suggests. Among a folder's files, it is skipped."""


def lines_of(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """A text file's lines, unzipped if it ends in .gz. Joined exports have a byte order mark at each seam."""
    number = length = 0
    try:
        most = most_unzipped(path)
        with io.TextIOWrapper(pa.input_stream(str(path)), encoding, "surrogateescape") as file:
            for number, line in enumerate(iter(partial(file.readline, min(most, LONGEST_LINE) + 1), ""), start=1):
                if (length := length + len(line)) > most:
                    raise too_large(path)
                if len(line) > LONGEST_LINE:
                    raise InputError(f"{path}, line {number}: a line may have up to {LONGEST_LINE:,} characters")
                if not line.isascii():
                    line = line.encode().decode().lstrip("\ufeff")  # it fails on what was not UTF-8
                yield line
    except UnicodeError:
        raise InputError(f"{path}, line {number}: this is not UTF-8 text. Save the file again as UTF-8.") from None
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: Path, error: OSError) -> InputError:
    """The error for a file that the system refuses, or that fails to unpack."""
    if error.errno:
        return InputError(f"{path} cannot be read: {os.strerror(error.errno).lower()}. Check that you can open it.")
    return InputError(f"{path} cannot be read: it is cut short, damaged or not packed with gzip. {EXPORT_AGAIN}")


def most_unzipped(path: Path) -> int:
    """How many bytes a packed file may hold."""
    return max(ALWAYS_FINE, MOST_EXPANSION * path.stat().st_size)


def too_large(path: Path) -> InputError:
    """The error for one that holds more."""
    return InputError(f"{path} unzips to over {MOST_EXPANSION} times its size, which is the limit. Is it an export?")


def too_deep(path: Path, line: int) -> InputError:
    """The error for a record that nests without end."""
    return InputError(f"{path}, line {line}: this nests too deeply. The limit is {DEEPEST} levels.")
