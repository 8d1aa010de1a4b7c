"""Store a collection that a released version imported, asked and updated, for `test_released.py`.

PYTHONPATH=RELEASE/src:tests/support python tests/migrations/make_collection.py tests/migrations/collectionN.tar.xz
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

import yaml

from workflow import linkstack
from works import as_records, dated_works

METHOD = {"candidates": 60, "examples": 200}
CONFIG = {
    "time": {"snapshots": 2},
    "text": {"dim": 8},
    "ranker": {"width": 8, "final_networks": 1},
    "recommend": METHOD,
    "suggest": METHOD,
}
QUESTIONS = {
    "author.csv": ["--author", "A. 1-5"],
    "library.csv": ["--library", "mine.txt", "--exclude", "read.txt", "--since", "2015"],
    "draft.csv": ["--title", "topic2word9 topic2word10 topic2word11"],
}


def without_intermediates(member):
    return (
        None if any(part.endswith(("examples", "logs", ".snakemake")) for part in Path(member.name).parts) else member
    )


def main(archive, folder):
    records = as_records(dated_works(0, 240))
    for name, some in {"first": records[:200], "second": records[200:220], "third": records[220:]}.items():
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, some)))
    (folder / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    (folder / "mine.txt").write_text("".join(f"10.1000/w{number}\n" for number in range(150, 186, 6)))
    (folder / "read.txt").write_text("10.1000/w186\n10.1000/w192\n")
    linkstack(folder, "import", "first.jsonl", "earth")
    for out, question in QUESTIONS.items():
        linkstack(folder, "suggest", "earth", *question, "--k", "8", "--out", out)
    linkstack(folder, "run", "recommend", "--config", "data=earth", "preset=fast")
    linkstack(folder, "update", "earth", "second.jsonl")
    (folder / "questions.json").write_text(json.dumps(QUESTIONS))
    with tarfile.open(archive, "w:xz") as file:
        file.add(folder, ".", filter=without_intermediates)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
