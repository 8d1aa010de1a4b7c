from typing import TYPE_CHECKING

import numpy as np

from linkstack.common.seeds import named_rng
from linkstack.workflow.jobs.job import job
from linkstack.data.pairs import PAIR_COLUMNS
from linkstack.split.cache import CachedSnapshot
from linkstack.split.holdouts import Mask, Snapshot
from linkstack.split.validation_pairs import non_links_like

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
