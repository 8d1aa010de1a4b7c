from typing import TYPE_CHECKING

import numpy as np

from linkstack.core.arrays import Table, chunks_of, save_array
from linkstack.core.errors import InputError
from linkstack.core.files import load_record
from linkstack.core.jobs import job
from linkstack.core.progress import progress
from linkstack.papers.cache import CachedGraph
from linkstack.stackers.trees import Trees

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    graph = CachedGraph(inputs.dataset, inputs.links)
    pairs = graph.stored(inputs.pairs)
    rows = graph.stored(inputs.rows, pairs=pairs.fingerprint)
    table = Table(inputs.columns, graph=graph.fingerprint, pairs=pairs.fingerprint)
    record = load_record(inputs.stacker)
    if record["columns"] != table.columns:
        raise InputError(f"{inputs.stacker} was fitted on other columns. Delete it and run again.")
    model = Trees.from_record(record)
    chunks = progress(chunks_of(len(table), 50_000), "chunks of pairs")
    scores = np.concatenate([model.predict(table.rows(chunk)) for chunk in chunks])
    save_array(snakemake.output[0], scores[rows.values], ["score"], rows=rows.fingerprint)
