"""The lists that `linkstack suggest` has made, so that each can be made again and can say what is new."""

import json
from pathlib import Path
from typing import Any

import xxhash

from linkstack.bibliography.lists import Entry, ReadingList
from linkstack.bibliography.writing import write_list
from linkstack.commands.project import Project
from linkstack.commands.question import Question
from linkstack.core.store.files import checksum, load_record, save_record

REFRESHED = 20  # the latest questions, which an update asks again


def remembered(path: Path) -> str:
    """A path from the current folder if it lies within, so that a copy of that folder has its own files."""
    whole = path.resolve()
    return str(whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole)


class History:
    """One question's record: its papers as the data is now, its papers before that, and the files written for it."""

    def __init__(self, project: Project, question: Question) -> None:
        self.question, self._data = question, project.data_mark
        self.path = Path(project.plan.home, "asked", f"{xxhash.xxh3_64_hexdigest(json.dumps(question).encode())}.json")
        self._record: dict[str, Any] = load_record(self.path) if self.path.exists() else {"files": {}}

    @classmethod
    def latest(cls, project: Project) -> list["History"]:
        """Those of the questions that were asked last, in the order of asking."""
        paths = sorted(Path(project.plan.home, "asked").glob("*.json"), key=lambda path: path.stat().st_mtime_ns)
        return [cls(project, Question(**load_record(path)["question"])) for path in paths[-REFRESHED:]]

    @staticmethod
    def is_a_list(project: Project, path: Path) -> bool:
        """Whether a file is just as some question wrote it, so that writing over it loses nothing."""
        records = map(load_record, Path(project.plan.home).parent.glob("*/asked/*.json"))
        return checksum(path) in {mark for record in records for mark in record["files"].values()}

    @property
    def has_earlier(self) -> bool:
        """Whether the list was also made before the data last changed. Ask after `marked`."""
        return self._record.get("earlier") is not None

    def marked(self, listed: ReadingList) -> ReadingList:
        """Note the list, and return it with the papers marked that it lacked before the data last changed."""
        earlier = self._record.get("earlier" if self._record.get("data") == self._data else "papers")
        papers = [entry.paper for entry in (*listed.entries, *listed.untitled)]
        self._save(question=self.question._asdict(), data=self._data, papers=papers, earlier=earlier)

        def mark(entries: list[Entry]) -> list[Entry]:
            return [entry._replace(is_new=earlier is not None and entry.paper not in earlier) for entry in entries]

        return listed._replace(entries=mark(listed.entries), untitled=mark(listed.untitled))

    def write(self, path: Path, listed: ReadingList) -> None:
        """Write the list to a file, and note how that file then is."""
        write_list(path, listed)
        self._save(files=self._record["files"] | {remembered(path): checksum(path)})

    def files(self) -> dict[Path, bool]:
        """The files that were written and still exist, each with whether it is just as it was written."""
        written = {Path(path): mark for path, mark in self._record["files"].items()}
        return {path: checksum(path) == mark for path, mark in written.items() if path.is_file()}

    def _save(self, **changes: Any) -> None:
        self._record |= changes
        save_record(self.path, self._record)
