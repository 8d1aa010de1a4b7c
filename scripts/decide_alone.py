import numpy as np

from linkstack.common.store.datasets import CachedDataset
from linkstack.graph.similarity import pair_dots
from linkstack.scoring.cutoff import decide, write_submission
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs = snakemake.input
    split, dataset = CachedSplit.open(inputs.splits[0]), CachedDataset(inputs.dataset)
    pairs = dataset.stored(inputs.pairs)
    rows = dataset.stored(inputs.rows, pairs=pairs.fingerprint)
    known = dataset.stored(inputs.known, rows=rows.fingerprint).values
    (embedding,) = split.embeddings(inputs.embeddings).values()
    scores = pair_dots(split.load(), embedding, pairs.values)[rows.values]
    scores = np.where(known & snakemake.params.known_first, np.inf, scores)
    write_submission(snakemake.output[0], decide(scores, known, float(snakemake.wildcards.ratio)))
