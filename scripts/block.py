from typing import TYPE_CHECKING

from linkstack.core.arrays import save_columns
from linkstack.core.jobs import job
from linkstack.core.progress import progress
from linkstack.papers.cache import cached_graphs, per_view
from linkstack.papers.describe import describe_in_chunks, load_block

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params
    graphs = cached_graphs(inputs.dataset, inputs.links)
    for view, graph in enumerate(progress(graphs, "graphs")):
        pairs = graph.stored(inputs.pairs[view])
        embeddings = graph.embeddings(per_view(inputs.embeddings, len(graphs))[view])
        block = load_block(params.module, graph.load(), embeddings, params.among)
        chunks = describe_in_chunks(block, pairs.values, all_at_once=params.among == "list")
        save_columns(snakemake.output[view], chunks, len(pairs), graph=graph.fingerprint, pairs=pairs.fingerprint)
