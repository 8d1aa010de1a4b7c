from typing import TYPE_CHECKING

from linkstack.core.files import save_record
from linkstack.core.jobs import job
from linkstack.papers.models import Reranker
from linkstack.papers.recommend.held_out import hold_out
from linkstack.papers.recommend.learning import check_lists
from linkstack.papers.recommend.recommender import Recommender

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    params = snakemake.params
    held, reranker = hold_out(snakemake.input, params.mask), Reranker.load(snakemake.input.reranker)
    recommender = Recommender(held.graph, reranker.blocks, held.embeddings, reranker.candidates)
    quality = check_lists(recommender, reranker.stacker, held.links, params.k, params.mask["seed"])
    save_record(snakemake.output[0], {"held_out": held.unit, **quality})
