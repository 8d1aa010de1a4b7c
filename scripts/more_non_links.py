from typing import TYPE_CHECKING

from linkstack.core.seeds import named_rng
from linkstack.core.workflow.jobs import job
from linkstack.papers.data.pairs import PAIR_COLUMNS
from linkstack.papers.scoring.cascade import with_more_non_links
from linkstack.papers.snapshots.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, drawing = snakemake.input, snakemake.params.drawing
    for view, snapshot in enumerate(map(CachedSnapshot.open, inputs.snapshots)):
        pairs, labels = snapshot.labelled_pairs(inputs.pairs[view], inputs.labels[view])
        rng = named_rng(drawing["seed"], "more non-links", view)
        longer = with_more_non_links(pairs, labels, snapshot.part("links"), drawing["times"], rng)
        made_for = snapshot.stored(inputs.pairs[view]).fingerprint
        snapshot.save(snakemake.output.pairs[view], longer, PAIR_COLUMNS, pairs=made_for)
