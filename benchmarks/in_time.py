"""Lists and suggestions for dated works with text ids: the time of the run, and of one list from the API.

    python benchmarks/in_time.py DATA_FOLDER DRAFTS NEW_FOLDER

It prints the backtest beside its two simple methods. The lists stay in NEW_FOLDER, for a scorer that knows the future.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack import api
from linkstack.common.store.files import load_record
from linkstack.recommend.query import DRAFT, Query, read_drafts
from measure import measure

CALLS = 100


def waits(ask: Callable[[Query], object], drafts: Sequence[Query]) -> str:
    seconds = []
    for draft in drafts[:CALLS]:
        with suppress(api.InputError):  # a new reader may not cite an unknown paper
            started = time.perf_counter()
            ask(draft)
            seconds.append(time.perf_counter() - started)
    return f"{np.median(seconds):.3f} s, at most {max(seconds):.3f} s of {len(seconds)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "drafts", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()

    config = ["ids=text", f"drafts={args.drafts.resolve()}"]
    cost = measure(args.data, "fast", args.folder, args.cores, "recommend suggest", config)
    backtest = load_record(args.folder / "submissions" / args.data.name / "fast_recommendations.json")
    print(
        f"{cost.seconds:.0f} s and {cost.peak_mb} MB\n\n{pd.DataFrame(backtest['methods']).T.round(4).to_markdown()}\n"
    )

    started, drafts = time.perf_counter(), read_drafts(args.drafts)
    run = api.load(args.data.name, "fast", folder=args.folder)
    print(f"Loading: {time.perf_counter() - started:.1f} s")
    warnings.filterwarnings("ignore", "skipped unknown")
    print("A draft:", waits(lambda draft: run.suggest(**draft.model_dump(include=DRAFT - {"draft"})), drafts))
    print("A new reader:", waits(lambda draft: run.recommend_for_papers(draft.references), drafts))


if __name__ == "__main__":
    main()
