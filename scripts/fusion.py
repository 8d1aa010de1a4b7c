from typing import TYPE_CHECKING

import numpy as np

from linkstack.common.seeds import named_rng
from linkstack.common.store.files import save_record
from linkstack.workflow.jobs.job import job, log
from linkstack.recommend.retrieve.fusion import LISTS, learn_weights
from linkstack.recommend.tasks import HeldOut
from linkstack.recommend.rerank.two_stage import Recipe, TwoStageModel
from linkstack.split.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, sampling, recipe = snakemake.input, snakemake.params.sampling, Recipe.from_record(snakemake.params.recipe)
    snapshot, rng = CachedSnapshot.open(inputs.snapshots[0]), named_rng(sampling["seed"], "fusion")
    held_out = HeldOut(snapshot, snapshot.load(), inputs)
    labelled = held_out.to_learn_from(sampling["task"], LISTS, sampling["own_vectors"], rng)
    labelled = labelled.only(np.flatnonzero(~held_out.checked(labelled, sampling["seed"], sampling["first"])))
    weights = learn_weights(TwoStageModel(held_out.graph, recipe, snapshot.embeddings(inputs.embeddings)), labelled)
    named = {retriever.name: weight for retriever, weight in zip(recipe.retrievers, weights, strict=True)}
    save_record(snakemake.output[0], {"weights": named})
    log.info("weights: " + ", ".join(f"{name} {weight:.2f}" for name, weight in named.items()))
