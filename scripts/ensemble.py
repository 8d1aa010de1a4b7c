from typing import TYPE_CHECKING

import numpy as np

from linkstack.core.workflow.jobs import job
from linkstack.papers.snapshots.cache import CachedSnapshot, per_view

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    snapshots = list(map(CachedSnapshot.open, snakemake.input.snapshots))
    members_by_view = per_view(snakemake.input.members, len(snapshots))
    for snapshot, members, output in zip(snapshots, members_by_view, snakemake.output.arrays, strict=True):
        joined = np.hstack(list(snapshot.embeddings(members).values()))
        joined /= len(members) ** 0.5  # on both sides of a dot product, this turns the members' sum into their mean
        snapshot.save(output, joined)
