from typing import TYPE_CHECKING

import numpy as np

from linkstack.core.store.arrays import Table, chunks_of, save_array
from linkstack.core.store.datasets import CachedDataset
from linkstack.core.workflow.jobs import job
from linkstack.core.workflow.progress import progress
from linkstack.papers.scoring.scorer import Scorer
from linkstack.papers.snapshots.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    snapshot, scorer = CachedSnapshot.open(inputs.snapshots[0]), Scorer.load(inputs.scorer)
    dataset = CachedDataset(inputs.dataset)
    pairs = dataset.stored(inputs.pairs)
    rows = dataset.stored(inputs.rows, pairs=pairs.fingerprint)
    table = Table(inputs.columns, graph=snapshot.fingerprint, pairs=pairs.fingerprint)
    wanted, scores = np.ones(len(table), dtype=bool), np.ones(len(table))
    if scorer.known_first:
        wanted[rows.values[dataset.stored(inputs.known, rows=rows.fingerprint).values]] = False
    for chunk in progress(chunks_of(len(table), 50_000), "chunks of pairs"):
        if wanted[chunk].any():
            scores[chunk][wanted[chunk]] = scorer.stage.predict(table.rows(chunk)[wanted[chunk]], table.columns)
    save_array(snakemake.output.scores, scores[rows.values], ["score"], rows=rows.fingerprint)
