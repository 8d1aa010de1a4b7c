from typing import TYPE_CHECKING

import numpy as np

from linkstack.common.store.arrays import CACHED_ROWS, Table, chunks_of
from linkstack.common.store.files import load_record
from linkstack.workflow.jobs.job import job, log
from linkstack.data.pairs import is_among
from linkstack.scoring.cascade import Screen, rows_of
from linkstack.split.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, outputs = snakemake.input, snakemake.output
    snapshot, screen = CachedSnapshot.open(inputs.snapshots[0]), Screen.from_record(load_record(inputs.screen))
    pairs = snapshot.pairs(inputs.pairs)
    table = Table(inputs.columns, graph=snapshot.fingerprint, pairs=pairs.fingerprint)
    chunks = chunks_of(len(table), CACHED_ROWS)
    scores = np.concatenate([screen.predict(table.rows(chunk), table.columns) for chunk in chunks])
    is_open = screen.leaves_open(scores)
    if snakemake.params.known_first:
        is_open &= ~is_among(pairs.values, snapshot.part("links"))
    snapshot.save(outputs.scores, scores, ["score"], pairs=pairs.fingerprint)
    snapshot.save(outputs.open, rows_of(is_open), ["pair"], pairs=pairs.fingerprint)
    log.info(f"{is_open.mean():.0%} of the distinct test pairs stay open")
