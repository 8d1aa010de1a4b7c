from typing import TYPE_CHECKING

from linkstack.core.store.files import load_record
from linkstack.core.store.spreadsheets import write_for_spreadsheets
from linkstack.core.workflow.jobs import job
from linkstack.papers.recommend.recommender import Recommender
from linkstack.papers.recommend.reranker import Reranker
from linkstack.papers.recommend.table import as_table
from linkstack.papers.snapshots.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    snapshot, reranker = CachedSnapshot.open(inputs.snapshots[0]), Reranker.load(inputs.reranker)
    graph = snapshot.load()
    recommender = Recommender(graph, reranker.recipe, snapshot.embeddings(inputs.embeddings))
    lists = recommender.lists(graph.named_authors, reranker.stacker, snakemake.params.k)
    table = as_table(lists, graph.author_ids, graph.paper_ids, load_record(inputs.titles)["titles"])
    write_for_spreadsheets(snakemake.output[0], table)
