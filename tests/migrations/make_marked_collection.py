"""Store a collection with saved questions and marks as a release left it, for `test_released_marks.py`.

PYTHONPATH=RELEASE/src:tests/support python tests/migrations/make_marked_collection.py collection3.tar.xz
"""

import json
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from workflow import linkstack
from works import as_records, dated_works

BERG = "Berg L, 1999, SEAS, V3, P4"
SEA = {"paper": "sea", "title": "The sea floor", "year": 1999, "authors": ["Berg, L."], "venue": "Seas"}


def main(archive, folder):
    records = as_records(dated_works(0, 240))
    records[100]["references"].append(BERG)
    batches = {
        "first": records[:200],
        "second": [*records[200:220], SEA | {"volume": 3, "page": 4}],
        "third": records[220:],
    }
    for name, some in batches.items():
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, some)))
    (folder / "mine.txt").write_text("".join(f"10.1000/w{number}\n" for number in range(162, 198, 6)))
    (folder / "private.txt").write_text("".join(f"10.1000/{id}\n" for id in ["w1", *(f"zymurgy{n}" for n in range(5))]))
    linkstack(folder, "import", "first.jsonl", "earth")
    berg = next(row for row in (folder / "earth/wanted.csv").read_text().splitlines() if "berg" in row).split(",")[0]
    for arguments in (
        ["suggest", "earth", "--library", "mine.txt", "--save", "mine", "--out", "mine.csv"],
        ["suggest", "earth", "--author", "A. 1-5", "--k", "8", "--save", "author"],
        ["suggest", "earth", "--like", "w196", "--unlike", "w3", "--save", "topic"],
        ["suggest", "earth", "--title", "zymurgy topic2word9 topic2word10", "--out", "unsaved.bib"],
        ["suggest", "earth", "--library", "private.txt"],
        ["mark", "earth", "topic", "yes", "w190", berg],
        ["mark", "earth", "topic", "no", "w5"],
        ["mark", "earth", "mine", "read", "w156"],
        ["update", "earth", "second.jsonl"],
        *(["suggest", "earth", "--saved", name, "--out", f"{name}.csv"] for name in ("mine", "author", "topic")),
        *(["mark", "earth", name, "--out", f"{name} marks.csv"] for name in ("mine", "author", "topic")),
    ):
        linkstack(folder, *arguments)
    with tarfile.open(archive, "w:xz") as file:
        file.add(folder, ".", filter=lambda member: None if "index" in Path(member.name).parts else member)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
