from typing import TYPE_CHECKING

from linkstack.core.store.arrays import save_columns
from linkstack.core.workflow.jobs import job
from linkstack.core.workflow.progress import progress
from linkstack.papers.features.describe import BlockJob
from linkstack.papers.snapshots.cache import CachedSnapshot, per_view

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, block = snakemake.input, BlockJob.from_record(snakemake.params.block)
    snapshots = list(map(CachedSnapshot.open, inputs.snapshots))
    for view, snapshot in enumerate(progress(snapshots, "snapshots")):
        pairs = snapshot.pairs(inputs.pairs[view])
        embeddings = snapshot.embeddings(per_view(inputs.embeddings, len(snapshots))[view])
        chunks = block.in_chunks(snapshot.load(), embeddings, pairs.values)
        save_columns(
            snakemake.output.columns[view], chunks, len(pairs), graph=snapshot.fingerprint, pairs=pairs.fingerprint
        )
