from typing import TYPE_CHECKING

from linkstack.core.arrays import save_array
from linkstack.core.jobs import job
from linkstack.core.progress import progress
from linkstack.papers.cache import cached_graphs
from linkstack.papers.embeddings.spectral import embed

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    graphs = cached_graphs(snakemake.input.dataset, snakemake.input.links)
    for graph, output in zip(progress(graphs, "graphs"), snakemake.output, strict=True):
        save_array(output, embed(graph.load()), graph=graph.fingerprint)
