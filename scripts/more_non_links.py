import numpy as np

from linkstack.common.seeds import named_rng
from linkstack.data.pairs import PAIR_COLUMNS
from linkstack.split.cache import CachedSplit
from linkstack.split.holdouts import Holdout, Split
from linkstack.split.validation_pairs import non_links_like
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, drawing = snakemake.input, snakemake.params.drawing
    for number, stored in enumerate(map(CachedSplit.open, inputs.splits)):
        pairs, labels = stored.labelled_pairs(inputs.pairs[number], inputs.labels[number])
        holdout, longer = Holdout(**drawing["holdouts"][number]), pairs
        if drawing["times"] > 1:
            split = Split(stored.load(), stored.stored(inputs.held_out[number]).values, stored.record["kind"])
            links, rng = np.vstack([split.known.link_rows, split.held_out]), named_rng(holdout.seed, "more", number)
            more = non_links_like(np.tile(pairs[labels == 1], (drawing["times"] - 1, 1)), split, links, holdout, rng)
            longer = np.vstack([pairs, more]).astype(np.int32)
        made_for = stored.stored(inputs.pairs[number]).fingerprint
        stored.save(snakemake.output.pairs[number], longer, PAIR_COLUMNS, pairs=made_for)
