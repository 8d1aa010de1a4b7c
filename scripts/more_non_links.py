from typing import TYPE_CHECKING

import numpy as np

from linkstack.core.seeds import named_rng
from linkstack.core.workflow.jobs import job
from linkstack.papers.data.pairs import PAIR_COLUMNS
from linkstack.papers.snapshots.cache import CachedSnapshot
from linkstack.papers.snapshots.split import Mask, Snapshot
from linkstack.papers.snapshots.validation_pairs import non_links_like

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, drawing = snakemake.input, snakemake.params.drawing
    for view, stored in enumerate(map(CachedSnapshot.open, inputs.snapshots)):
        pairs, labels = stored.labelled_pairs(inputs.pairs[view], inputs.labels[view])
        mask, longer = Mask(**drawing["masks"][view]), pairs
        if drawing["times"] > 1:
            snapshot = Snapshot(stored.load(), stored.stored(inputs.held_out[view]).values, stored.record["kind"])
            links, rng = np.vstack([snapshot.known.link_rows, snapshot.held_out]), named_rng(mask.seed, "more", view)
            more = non_links_like(np.tile(pairs[labels == 1], (drawing["times"] - 1, 1)), snapshot, links, mask, rng)
            longer = np.vstack([pairs, more]).astype(np.int32)
        made_for = stored.stored(inputs.pairs[view]).fingerprint
        stored.save(snakemake.output.pairs[view], longer, PAIR_COLUMNS, pairs=made_for)
