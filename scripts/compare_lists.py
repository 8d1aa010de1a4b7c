import time

from linkstack.evaluation.compare.judging import judge_lists, listed_for, measured_seconds, save_figures, tuned, variety
from linkstack.evaluation.compare.models import ComparedModel
from linkstack.evaluation.compare.trials import load_trials
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.rerank.two_stage import TwoStageModel
from linkstack.recommend.tasks import HeldOut
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, entry, check, started = snakemake.input, snakemake.params.entry, snakemake.params.check, time.perf_counter()
    split = CachedSplit.open(inputs.splits[0])
    graph, embeddings = split.load(), split.embeddings(inputs.embeddings)
    labelled = HeldOut(split, graph, inputs).to_measure_on(check["examples"], check["seed"])
    trials = load_trials(inputs.get("trials", []))
    model, tuning = tuned(entry["model"], trials, "lists", graph.kind, entry.get("fixed", []))
    if model:
        listed = listed_for(labelled, ComparedModel(graph, model, embeddings).lists, check["k"])
    else:
        reranker = Reranker.load(inputs.reranker)
        stack = TwoStageModel(graph, reranker.config, embeddings)
        listed = listed_for(labelled, lambda queries, k: stack.lists(queries, reranker.stacker, k).pairs, check["k"])
    seconds = measured_seconds(entry["benchmarks"]) + time.perf_counter() - started
    figures = judge_lists(labelled, listed, check["k"], split)
    save_figures(snakemake.output[0], figures, seconds, split, tuning=tuning, **variety(graph, listed[:, 1]))
