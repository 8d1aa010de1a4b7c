import numpy as np

from linkstack.common.seeds import named_rng
from linkstack.common.store.files import save_record
from linkstack.recommend.rerank.two_stage import TwoStageConfig, TwoStageModel
from linkstack.recommend.retrieve.fusion import LISTS, learn_weights
from linkstack.recommend.tasks import HeldOut
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job, log

with job(snakemake):
    inputs, sampling = snakemake.input, snakemake.params.sampling
    config = TwoStageConfig.from_record(snakemake.params.config)
    split, rng = CachedSplit.open(inputs.splits[0]), named_rng(sampling["seed"], "fusion")
    held_out = HeldOut(split, split.load(), inputs)
    labelled = held_out.to_learn_from(sampling["task"], LISTS, sampling["own_vectors"], rng)
    labelled = labelled.only(np.flatnonzero(~held_out.checked(labelled, sampling["seed"], sampling["first"])))
    weights = learn_weights(TwoStageModel(held_out.graph, config, split.embeddings(inputs.embeddings)), labelled)
    named = {retriever.name: weight for retriever, weight in zip(config.retrievers, weights, strict=True)}
    save_record(snakemake.output[0], {"weights": named})
    log.info("weights: " + ", ".join(f"{name} {weight:.2f}" for name, weight in named.items()))
