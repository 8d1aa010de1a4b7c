from typing import TYPE_CHECKING

import numpy as np

from linkstack.core.arrays import save_array
from linkstack.core.jobs import job
from linkstack.papers.cache import CachedGraph

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    graph = CachedGraph(snakemake.input.dataset, snakemake.input.links)
    members = list(graph.embeddings(snakemake.input.members).values())
    joined = np.hstack(members)
    joined /= len(members) ** 0.5  # on both sides of a dot product, this turns the members' sum into their mean
    save_array(snakemake.output[0], joined, graph=graph.fingerprint)
