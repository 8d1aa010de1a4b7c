"""What all formats share: a file's lines, and the error for a file of another kind."""

import io
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from linkstack.core.errors import InputError


class OtherFormatError(InputError):
    """A file is not in the format that its name suggests. Among a folder's files, it is skipped."""


def lines_of(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """A text file's lines, unzipped if it ends in .gz. Joined exports have a byte order mark at each seam."""
    number = 0
    try:
        with io.TextIOWrapper(pa.input_stream(str(path)), encoding, "surrogateescape") as file:
            for number, line in enumerate(file, start=1):  # noqa: B007
                line.encode()
                yield line.lstrip("\ufeff")
    except UnicodeError:
        raise InputError(f"{path}, line {number}: this is not UTF-8 text. Save the file again as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}") from None
