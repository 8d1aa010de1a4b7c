from typing import TYPE_CHECKING

from linkstack.core.arrays import save_columns
from linkstack.core.jobs import job
from linkstack.papers.cache import CachedGraph
from linkstack.papers.describe import describe_in_chunks, load_block

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    graph = CachedGraph(snakemake.input.dataset, snakemake.input.links)
    pairs = graph.stored(snakemake.input.pairs)
    block = load_block(snakemake.params.module, graph.load(), graph.embeddings(snakemake.input.embeddings))
    chunks = describe_in_chunks(block, pairs.values, all_at_once=snakemake.params.ranks)
    save_columns(snakemake.output[0], chunks, len(pairs), graph=graph.fingerprint, pairs=pairs.fingerprint)
