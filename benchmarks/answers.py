"""How long a collection takes to answer with the built-in model, beside a plain TF-IDF search in the same run.

    python benchmarks/answers.py EXPORT
    python benchmarks/answers.py --made-up 100000

Made-up records have 120 words and 30 references each, of which half lead to works outside the collection.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from linkstack import api

TOPIC, QUESTIONS = 500, 15  # records


def write_made_up(path: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        for number in range(count):
            topic = number % (count // TOPIC + 1)
            words = [f"w{word}" for word in rng.zipf(1.3, 80) % 30_000]
            words += [f"t{topic}x{word}" for word in rng.zipf(1.5, 40) % 300]
            earlier = number - (count // TOPIC + 1) * rng.geometric(0.02, 15)
            inside = np.where(earlier >= 0, earlier, rng.integers(number + 1, size=15))
            outside = [f"10.5555/b{topic}.{n}" for n in rng.zipf(1.2, 12) % 5000]
            outside += [f"10.5555/c{n}" for n in rng.zipf(1.2, 6) % 50_000]
            record = {
                "paper": f"p{number}",
                "year": 1995 + 30 * number // count,
                "title": " ".join(words[-8:]),
                "abstract": " ".join(rng.permutation(words)),
                "authors": [{"id": f"a{topic}.{n}", "name": f"A{topic}.{n}"} for n in rng.integers(400, size=3)],
                "references": [*(f"p{n}" for n in inside), *outside],
            }
            print(json.dumps(record), file=file)


def command(*arguments: str | Path) -> str:
    started = time.perf_counter()
    run = subprocess.Popen([sys.executable, "-m", "linkstack", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"linkstack {arguments[0]} failed")
    return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 10**6:.1f} GB"


def median_seconds(ask: Callable[[int], object]) -> float:
    seconds = []
    for number in range(QUESTIONS):
        started = time.perf_counter()
        ask(number)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def measure(export: Path, folder: Path) -> None:
    print("Import:", command("import", export, folder), flush=True)
    columns = ["paper", "title", "abstract"]
    records = pd.read_csv(folder / "papers.csv", usecols=columns, dtype=str).dropna().sample(frac=1, random_state=0)
    for name in ("First command", "Later command"):
        print(f"{name}:", command("suggest", folder, "--title", records["title"].iloc[0]), flush=True)
    ids, texts = records["paper"].tolist(), (records["title"] + " " + records["abstract"]).tolist()
    before, collection = psutil.Process().memory_info().rss, api.open_collection(folder)
    near = [collection.similar([id], k=200)["paper"].tolist() for id in ids[:QUESTIONS]]
    seconds = {
        "A draft": median_seconds(lambda n: collection.suggest(abstract=texts[n], references=near[n][:20])),
        "A library of 40": median_seconds(lambda n: collection.recommend_for_papers(near[n][:30] + near[n - 1][:10])),
        "Feedback on 200": median_seconds(lambda n: collection.similar(near[n][::5], {*near[n]} - {*near[n][::5]})),
    }
    print(f"The loaded collection: {(psutil.Process().memory_info().rss - before) / 10**9:.1f} GB")

    from sklearn.feature_extraction.text import TfidfVectorizer

    rows = (words := TfidfVectorizer(sublinear_tf=True, stop_words="english")).fit_transform(texts)
    plain = median_seconds(lambda n: np.argsort(-(rows @ words.transform([texts[n]]).T).toarray().ravel())[:20])
    for name, own in seconds.items():
        print(f"{name}: {own:.3f} s, {own / plain:.1f} times a TF-IDF search")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path, nargs="?")
    parser.add_argument("--made-up", type=int, metavar="RECORDS", default=5000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not args.export:
            write_made_up(Path(scratch, "works.jsonl"), args.made_up)
        measure(args.export or Path(scratch, "works.jsonl"), Path(scratch, "data"))


if __name__ == "__main__":
    main()
