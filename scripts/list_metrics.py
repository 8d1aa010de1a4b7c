from typing import TYPE_CHECKING

from linkstack.core.store.files import save_record
from linkstack.core.workflow.jobs import job
from linkstack.papers.recommend.learning import check_lists
from linkstack.papers.recommend.recommender import Recommender
from linkstack.papers.recommend.reranker import Reranker
from linkstack.papers.snapshots.cache import CachedSnapshot
from linkstack.papers.snapshots.split import findable_links

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    snapshot, reranker = CachedSnapshot.open(inputs.snapshots[0]), Reranker.load(inputs.reranker)
    graph = snapshot.load()
    recommender = Recommender(graph, reranker.recipe, snapshot.embeddings(inputs.embeddings))
    links = findable_links(graph, snapshot.stored(inputs.held_out).values)
    quality = check_lists(recommender, reranker.stacker, links, snakemake.params.k, reranker.seed)
    save_record(snakemake.output[0], {"held_out": snapshot.holds_out, **quality, "warnings": snapshot.warnings})
