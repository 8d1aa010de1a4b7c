from typing import TYPE_CHECKING

from linkstack.core.seeds import named_rng
from linkstack.core.store.arrays import save_columns
from linkstack.core.workflow.jobs import job, log
from linkstack.papers.data.pairs import PAIR_COLUMNS
from linkstack.papers.recommend.learning import describe_examples, examples
from linkstack.papers.recommend.recommender import Recipe, Recommender
from linkstack.papers.snapshots.cache import CachedSnapshot
from linkstack.papers.snapshots.split import findable_links

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, outputs, sampling = snakemake.input, snakemake.output, snakemake.params.sampling
    snapshot = CachedSnapshot.open(inputs.snapshots[0])
    graph, recipe = snapshot.load(), Recipe.from_record(snakemake.params.recipe)
    recommender = Recommender(graph, recipe, snapshot.embeddings(inputs.embeddings))
    links = findable_links(graph, snapshot.stored(inputs.held_out).values)
    rng = named_rng(sampling["seed"], snakemake.wildcards.mask)
    chosen, labels = examples(recommender, links, sampling["negatives"], rng)
    pairs = snapshot.save(outputs.pairs, chosen.pairs, PAIR_COLUMNS)
    snapshot.save(outputs.labels, labels, ["label"], pairs=pairs)
    columns = describe_examples(recommender, chosen)
    save_columns(outputs.columns, columns, len(labels), graph=snapshot.fingerprint, pairs=pairs)
    log.info(f"retrieved {labels.sum():,} of {len(links):,} held-out links")
