"""Work out many rows on several cores, which Python's threads cannot."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from linkstack.common.progress import progress
from linkstack.common.store.arrays import chunks_of
from linkstack.library.incremental.rows import Rows, arrow_type_of

AT_ONCE, FOR_WORKERS, MOST_WORKERS = 2000, 30_000, 4  # texts, and those that make up for the workers' start
SAFE_PATH = "PYTHONSAFEPATH"  # a variable that counts unless it is empty
Submit = Callable[[Callable[[], pa.Array]], Future[pa.Array]]


class Workers(ExitStack):
    """They give a row of this `kind` for each text, and can start on those that are expected. Use them in a `with`."""

    def __init__(self, kind: Any, work_out: Callable[[str], Any], unit: str) -> None:
        super().__init__()
        self._kind, self._job, self._unit = kind, partial(_rows, kind, work_out), unit
        self._submit: Submit | None = None
        self._texts, self._seen, self._given = list[str](), set[str](), list[Future[pa.Array]]()

    def expect(self, texts: Iterable[str]) -> None:
        """Their rows will likely be asked for."""
        self._texts += (new := [text for text in dict.fromkeys(texts) if text not in self._seen])
        self._seen.update(new)
        if not self._submit and len(self._texts) >= FOR_WORKERS and pa.cpu_count() > 1:
            self._submit = self.enter_context(_pool(min(pa.cpu_count() - 1, MOST_WORKERS)))
        while self._submit and (start := len(self._given) * AT_ONCE) + AT_ONCE <= len(self._texts):
            self._given.append(self._submit(partial(self._job, self._texts[start : start + AT_ONCE])))

    def rows(self, wanted: Rows) -> Rows:
        """Ask once. This process takes, from the far end, what the workers have not started on or fail at."""
        self.expect(wanted.tolist())
        texts, given, done = self._texts, self._given, []
        self._texts, self._seen, self._given = [], set(), []
        for chunk in progress(chunks_of(len(texts), AT_ONCE)[::-1], f"batches of {self._unit}"):
            theirs = given.pop() if chunk.start < len(given) * AT_ONCE else None
            is_done = theirs and not theirs.cancel() and not theirs.exception()
            done.append(theirs.result() if theirs and is_done else self._job(texts[chunk]))
        self.close()
        rows = Rows(pa.chunked_array(done[::-1], arrow_type_of(self._kind)).combine_chunks())
        done.clear()
        places = wanted.places_in(Rows.of(str, texts))
        return rows if np.array_equal(places, np.arange(len(rows))) else rows[places]


@contextmanager
def _pool(workers: int) -> Iterator[Submit]:
    """Jobs queue for threads, which hand them on. Python 3.11 hangs if a process dies after its job was cancelled."""
    # A new Python would import from the current folder, which may be someone else's collection.
    earlier, os.environ[SAFE_PATH] = os.environ.get(SAFE_PATH, ""), "1"
    processes = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    threads = ThreadPoolExecutor(2 * workers)
    try:
        yield lambda job: threads.submit(lambda: processes.submit(job).result())
    finally:
        threads.shutdown(cancel_futures=True)
        processes.shutdown()
        os.environ[SAFE_PATH] = earlier


def _rows(kind: Any, work_out: Callable[[str], Any], texts: list[str]) -> pa.Array:
    return Rows.of(kind, map(work_out, texts)).array


def _follow_parent() -> None:
    """Only the parent hears Ctrl-C, and no worker outlives it, even if it is killed."""

    def end_with(parent: Any) -> None:
        parent.join()
        os._exit(1)

    gc.disable()  # rows make no garbage
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with, args=[multiprocessing.parent_process()], daemon=True).start()
