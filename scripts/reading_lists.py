from typing import TYPE_CHECKING

from linkstack.core.jobs import job
from linkstack.core.spreadsheets import write_for_spreadsheets
from linkstack.papers.cache import CachedGraph
from linkstack.papers.models import Reranker
from linkstack.papers.recommend.recommender import Recommender
from linkstack.papers.recommend.table import as_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    cached, reranker = CachedGraph(inputs.dataset, inputs.links[0]), Reranker.load(inputs.reranker)
    graph = cached.load()
    recommender = Recommender(graph, reranker.blocks, cached.embeddings(inputs.embeddings), reranker.candidates)
    lists = recommender.lists(graph.named_authors, reranker.stacker, snakemake.params.k)
    table = as_table(lists, cached.part("author_ids"), cached.part("paper_ids"), cached.titles())
    write_for_spreadsheets(snakemake.output[0], table)
