import numpy as np

from linkstack.common.store.arrays import CACHED_ROWS, Table, chunks_of
from linkstack.common.store.files import load_record
from linkstack.data.pairs import is_among
from linkstack.scoring.cascade import Prefilter, rows_of
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job, log

with job(snakemake):
    inputs, outputs = snakemake.input, snakemake.output
    split, prefilter = CachedSplit.open(inputs.splits[0]), Prefilter.from_record(load_record(inputs.prefilter))
    pairs = split.pairs(inputs.pairs)
    table = Table(inputs.columns, graph=split.fingerprint, pairs=pairs.fingerprint)
    chunks = chunks_of(len(table), CACHED_ROWS)
    scores = np.concatenate([prefilter.predict(table.rows(chunk), table.columns) for chunk in chunks])
    is_open = prefilter.leaves_open(scores)
    if snakemake.params.known_first:
        is_open &= ~is_among(pairs.values, split.part("links"))
    split.save(outputs.scores, scores, ["score"], pairs=pairs.fingerprint)
    split.save(outputs.open, rows_of(is_open), ["pair"], pairs=pairs.fingerprint)
    log.info(f"{is_open.mean():.0%} of the distinct test pairs stay open")
