from typing import TYPE_CHECKING

from linkstack.core.arrays import save_columns
from linkstack.core.errors import InputError
from linkstack.core.jobs import job, log
from linkstack.core.seeds import named_rng
from linkstack.papers.blocks import block_jobs
from linkstack.papers.cache import CachedGraph
from linkstack.papers.pairs import PAIR_COLUMNS
from linkstack.papers.recommend.learning import describe_examples, examples, findable_links
from linkstack.papers.recommend.recommender import Recommender

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, outputs, params = snakemake.input, snakemake.output, snakemake.params.retrieval
    cached = CachedGraph(inputs.dataset, inputs.links[0])
    graph = cached.load()
    links = findable_links(graph, *cached.labelled_pairs(inputs.pairs[0], inputs.labels[0]))
    if not len(links):
        raise InputError("every held-out row repeats a training link. Set split: {unit: pair}.")
    blocks, embeddings = block_jobs(params["blocks"]), cached.embeddings(inputs.embeddings)
    recommender = Recommender(graph, blocks, embeddings, params["candidates"])
    rng = named_rng(params["seed"], snakemake.wildcards.mask)
    chosen, labels = examples(recommender, links, params["negatives"], rng)
    pairs = cached.save(outputs.pairs, chosen.pairs, PAIR_COLUMNS, graph=cached.fingerprint)
    cached.save(outputs.labels, labels, ["label"], graph=cached.fingerprint, pairs=pairs)
    columns = describe_examples(recommender, chosen)
    save_columns(outputs.columns, columns, len(labels), graph=cached.fingerprint, pairs=pairs)
    log.info(f"retrieved {labels.sum():,} of {len(links):,} held-out links")
