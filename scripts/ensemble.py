from typing import TYPE_CHECKING

from linkstack.workflow.jobs.job import job
from linkstack.embeddings.interface import joined
from linkstack.split.cache import CachedSnapshot, per_view

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    snapshots = list(map(CachedSnapshot.open, snakemake.input.snapshots))
    members_by_view = per_view(snakemake.input.members, len(snapshots))
    for snapshot, members, output in zip(snapshots, members_by_view, snakemake.output.arrays, strict=True):
        snapshot.save(output, joined(list(snapshot.embeddings(members).values())))
