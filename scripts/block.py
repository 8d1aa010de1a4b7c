from typing import TYPE_CHECKING

import numpy as np

from linkstack.common.store.arrays import Subset, save_columns
from linkstack.workflow.jobs.job import job
from linkstack.common.progress import progress
from linkstack.features.describe import BlockJob
from linkstack.split.cache import CachedSnapshot, per_view

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, block = snakemake.input, BlockJob.from_record(snakemake.params.block)
    snapshots = list(map(CachedSnapshot.open, inputs.snapshots))
    for view, snapshot in enumerate(progress(snapshots, "snapshots")):
        pairs = snapshot.pairs(inputs.pairs[view])
        asked = Subset(np.arange(len(pairs)), pairs.fingerprint)
        if inputs.open:
            asked = Subset.load(inputs.open[view], pairs.fingerprint)
        embeddings = snapshot.embeddings(per_view(inputs.embeddings, len(snapshots))[view])
        chunks = block.in_chunks(snapshot.load(), embeddings, pairs.values[asked.rows])
        path = snakemake.output.columns[view]
        save_columns(path, chunks, len(asked.rows), graph=snapshot.fingerprint, pairs=asked.fingerprint)
