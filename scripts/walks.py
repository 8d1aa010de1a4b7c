from typing import TYPE_CHECKING

from linkstack.core.arrays import save_array
from linkstack.core.jobs import job
from linkstack.core.seeds import named_rng
from linkstack.papers.cache import CachedGraph
from linkstack.papers.embeddings.walks import embed
from linkstack.papers.settings import WalkSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    graph = CachedGraph(snakemake.input.dataset, snakemake.input.links)
    rng = named_rng(snakemake.params.seed, snakemake.wildcards.walk)
    embedding = embed(graph.load(), WalkSettings(**snakemake.params.walk), rng)
    save_array(snakemake.output[0], embedding, graph=graph.fingerprint)
