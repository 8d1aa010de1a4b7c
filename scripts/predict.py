import numpy as np

from linkstack.common.progress import progress
from linkstack.common.store.arrays import CACHED_ROWS, Subset, Table, chunks_of, save_array
from linkstack.common.store.datasets import CachedDataset
from linkstack.scoring.scorer import Scorer
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job, one_thread_each

with job(snakemake):
    inputs = snakemake.input
    split, scorer = CachedSplit.open(inputs.splits[0]), Scorer.load(inputs.scorer)
    dataset = CachedDataset(inputs.dataset)
    pairs = dataset.stored(inputs.pairs)
    rows = dataset.stored(inputs.rows, pairs=pairs.fingerprint)
    wanted, scores = Subset(np.arange(len(pairs))), np.ones(len(pairs))
    if scorer.prefilter:
        wanted = Subset.load(inputs.open[0], pairs.fingerprint)
        scores = split.stored(inputs.prefiltered[0], pairs=pairs.fingerprint).values.copy()
    is_asked = scorer.prefilter.leaves_open(scores) if scorer.prefilter else np.ones(len(pairs), bool)
    known = rows.values[dataset.stored(inputs.known, rows=rows.fingerprint).values & scorer.known_first]
    is_asked[known] = False
    table = Table(inputs.columns, wanted, graph=split.fingerprint, pairs=pairs.fingerprint)
    asked = np.flatnonzero(is_asked[wanted.rows])
    chunks = [asked[chunk] for chunk in chunks_of(len(asked), CACHED_ROWS)]
    thread_safe = all(member.stacker.is_built_in for member in scorer.stage.members)
    each = one_thread_each(snakemake.threads).map if thread_safe else map
    predicted = each(lambda chunk: scorer.stage.predict(table.rows(chunk), table.columns), chunks)
    for chunk, found in zip(progress(chunks, "chunks of pairs"), predicted, strict=True):
        scores[wanted.rows[chunk]] = found
    if scorer.fallback:
        scores = scorer.fallback.applied(split.load(), pairs.values, scores)
    scores[known] = 1
    save_array(snakemake.output.scores, scores[rows.values], ["score"], rows=rows.fingerprint)
