from typing import TYPE_CHECKING

import numpy as np

from linkstack.core.arrays import save_array
from linkstack.core.jobs import job
from linkstack.papers.cache import cached_graphs, per_view

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    graphs = cached_graphs(snakemake.input.dataset, snakemake.input.links)
    for graph, members, output in zip(
        graphs, per_view(snakemake.input.members, len(graphs)), snakemake.output, strict=True
    ):
        joined = np.hstack(list(graph.embeddings(members).values()))
        joined /= len(members) ** 0.5  # on both sides of a dot product, this turns the members' sum into their mean
        save_array(output, joined, graph=graph.fingerprint)
