from typing import TYPE_CHECKING

import numpy as np

from linkstack.core.arrays import Table, chunks_of, save_array
from linkstack.core.jobs import job
from linkstack.core.progress import progress
from linkstack.papers.cache import CachedGraph
from linkstack.papers.models import Scorer

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    graph = CachedGraph(inputs.dataset, inputs.links[0])
    pairs = graph.stored(inputs.pairs)
    rows = graph.stored(inputs.rows, pairs=pairs.fingerprint)
    table = Table(inputs.columns, graph=graph.fingerprint, pairs=pairs.fingerprint)
    wanted = np.ones(len(table), dtype=bool)
    if snakemake.params.known_first:
        wanted[rows.values[graph.stored(inputs.known, rows=rows.fingerprint).values]] = False
    stage, scores = Scorer.load(inputs.scorer).stage, np.ones(len(table))
    for chunk in progress(chunks_of(len(table), 50_000), "chunks of pairs"):
        if wanted[chunk].any():
            scores[chunk][wanted[chunk]] = stage.predict(table.rows(chunk)[wanted[chunk]], table.columns)
    save_array(snakemake.output[0], scores[rows.values], ["score"], rows=rows.fingerprint)
