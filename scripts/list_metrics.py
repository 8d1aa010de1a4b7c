from typing import TYPE_CHECKING

from linkstack.core.files import save_record
from linkstack.core.jobs import job
from linkstack.papers.cache import CachedGraph
from linkstack.papers.models import Reranker
from linkstack.papers.recommend.learning import check_lists, findable_links
from linkstack.papers.recommend.recommender import Recommender

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params.check
    cached, reranker = CachedGraph(inputs.dataset, inputs.links[0]), Reranker.load(inputs.reranker)
    graph = cached.load()
    links = findable_links(graph, *cached.labelled_pairs(inputs.pairs[0], inputs.labels[0]))
    recommender = Recommender(graph, reranker.blocks, cached.embeddings(inputs.embeddings), reranker.candidates)
    save_record(snakemake.output[0], check_lists(recommender, reranker.stacker, links, params["k"], params["seed"]))
