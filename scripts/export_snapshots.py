from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.workflow.jobs.job import job
from linkstack.split.cache import CachedSnapshot
from linkstack.split.export import export_snapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, views = snakemake.input, snakemake.params.views
    for view, snapshot in enumerate(map(CachedSnapshot.open, inputs.snapshots)):
        asked = [*inputs.pairs[view : view + 1], *(inputs.test if view == views["test"] else [])]
        export_snapshot(snapshot, (snapshot.pairs(path).values for path in asked), Path(views["folder"], snapshot.name))
