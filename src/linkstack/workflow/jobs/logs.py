"""The form of a job's log, and how to read its messages back."""

import re
from collections.abc import Iterable
from pathlib import Path

LINE = "%(asctime)s %(levelname)s %(message)s"
START_OF_LINE = re.compile(r"^\d{4}-\d\d-\d\d [\d:,]+ ([A-Z]+) ", re.MULTILINE)
QUIET = "LINKSTACK_QUIET"  # where this variable is set, the console shows a job's messages, and the job does not


def messages_in(logs: Iterable[str | Path], level: str) -> list[str]:
    """The messages of one level, such as WARNING, in jobs' logs. Each is given once, and may have several lines."""
    messages = []
    for path in filter(Path.is_file, sorted(map(Path, logs))):
        _, *parts = START_OF_LINE.split(path.read_text("utf-8", "replace"))
        messages += [text.rstrip() for own, text in zip(parts[::2], parts[1::2], strict=True) if own == level]
    return list(dict.fromkeys(messages))
