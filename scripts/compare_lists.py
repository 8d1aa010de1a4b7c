import time
from typing import TYPE_CHECKING

from linkstack.core.workflow.components import build
from linkstack.core.workflow.jobs import job
from linkstack.papers.compare.judging import judge_lists, logged_seconds, save_figures
from linkstack.papers.compare.models import Contestant
from linkstack.papers.recommend.recommender import Recommender
from linkstack.papers.recommend.reranker import Reranker
from linkstack.papers.recommend.tasks import HeldOut
from linkstack.papers.snapshots.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, entry, check, started = snakemake.input, snakemake.params.entry, snakemake.params.check, time.perf_counter()
    snapshot = CachedSnapshot.open(inputs.snapshots[0])
    graph, embeddings = snapshot.load(), snapshot.embeddings(inputs.embeddings)
    asked = HeldOut(snapshot, graph, inputs).to_measure_on(check["examples"], check["seed"])
    if entry["model"]:
        figures = judge_lists(asked, Contestant(graph, build(entry["model"]), embeddings).lists, check["k"])
    else:
        reranker = Reranker.load(inputs.reranker)
        stack = Recommender(graph, reranker.recipe, embeddings)
        figures = judge_lists(asked, lambda queries, k: stack.lists(queries, reranker.stacker, k).pairs, check["k"])
    save_figures(snakemake.output[0], figures, logged_seconds(entry["logs"]) + time.perf_counter() - started, snapshot)
