from typing import TYPE_CHECKING

from linkstack.core.arrays import save_columns
from linkstack.core.jobs import job, log
from linkstack.core.seeds import named_rng
from linkstack.papers.blocks import block_jobs
from linkstack.papers.cache import CachedGraph
from linkstack.papers.pairs import PAIR_COLUMNS
from linkstack.papers.recommend.held_out import hold_out
from linkstack.papers.recommend.learning import describe_examples, examples
from linkstack.papers.recommend.recommender import Recommender

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, outputs, params = snakemake.input, snakemake.output, snakemake.params.retrieval
    cached, held = CachedGraph(inputs.dataset, inputs.links[0]), hold_out(inputs, snakemake.params.mask)
    recommender = Recommender(held.graph, block_jobs(params["blocks"]), held.embeddings, params["candidates"])
    rng = named_rng(params["seed"], snakemake.wildcards.mask)
    chosen, labels = examples(recommender, held.links, params["negatives"], rng)
    pairs = cached.save(outputs.pairs, chosen.pairs, PAIR_COLUMNS, graph=cached.fingerprint)
    cached.save(outputs.labels, labels, ["label"], graph=cached.fingerprint, pairs=pairs)
    columns = describe_examples(recommender, chosen)
    save_columns(outputs.columns, columns, len(labels), graph=cached.fingerprint, pairs=pairs)
    log.info(f"retrieved {labels.sum():,} of {len(held.links):,} held-out links")
