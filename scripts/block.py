import numpy as np

from linkstack.common.progress import progress
from linkstack.common.store.arrays import Subset, save_columns
from linkstack.features.describe import BlockJob
from linkstack.split.cache import CachedSplit, per_split
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, block = snakemake.input, BlockJob.from_record(snakemake.params.block)
    splits = list(map(CachedSplit.open, inputs.splits))
    for number, split in enumerate(progress(splits, "training graphs")):
        pairs = split.pairs(inputs.pairs[number])
        asked = Subset(np.arange(len(pairs)), pairs.fingerprint)
        if inputs.open:
            asked = Subset.load(inputs.open[number], pairs.fingerprint)
        embeddings = split.embeddings(per_split(inputs.embeddings, len(splits))[number])
        chunks = block.in_chunks(split.load(), embeddings, pairs.values[asked.rows])
        path = snakemake.output.columns[number]
        save_columns(path, chunks, len(asked.rows), graph=split.fingerprint, pairs=asked.fingerprint)
