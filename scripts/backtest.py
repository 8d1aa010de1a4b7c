from linkstack.common.store.files import save_record
from linkstack.evaluation.backtest import backtest
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.tasks import HeldOut
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, split = snakemake.input, CachedSplit.open(snakemake.input.splits[0])
    held_out = HeldOut(split, split.load(), inputs)
    save_record(snakemake.output[0], backtest(held_out, snakemake.params.task, Reranker.load(inputs.reranker)))
