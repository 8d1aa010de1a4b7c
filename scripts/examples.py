from typing import TYPE_CHECKING

import numpy as np

from linkstack.common.seeds import named_rng
from linkstack.common.store.arrays import save_columns
from linkstack.workflow.jobs.job import job, log
from linkstack.data.pairs import PAIR_COLUMNS
from linkstack.recommend.rerank.learning import examples
from linkstack.recommend.tasks import HeldOut
from linkstack.recommend.rerank.two_stage import Recipe, TwoStageModel
from linkstack.split.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, outputs, sampling = snakemake.input, snakemake.output, snakemake.params.sampling
    snapshot, rng = CachedSnapshot.open(inputs.snapshots[0]), named_rng(sampling["seed"], snakemake.wildcards.mask)
    held_out = HeldOut(snapshot, snapshot.load(), inputs)
    recipe = Recipe.from_record(snakemake.params.recipe).with_fusion(inputs.fusion)
    labelled = held_out.to_learn_from(sampling["task"], sampling["examples"], sampling["own_vectors"], rng)
    model = TwoStageModel(held_out.graph, recipe, snapshot.embeddings(inputs.embeddings))
    found = examples(model, labelled, sampling["negatives"], rng)
    (rows, papers), checked = found.pairs.T, held_out.checked(labelled, sampling["seed"], sampling["first"])
    pairs = snapshot.save(
        outputs.pairs, np.column_stack([labelled.queries.author[rows], papers]).astype(np.int32), PAIR_COLUMNS
    )
    snapshot.save(outputs.labels, found.labels, ["label"], pairs=pairs)
    snapshot.save(outputs.lists, np.column_stack([rows, checked[rows]]), ["list", "checked"], pairs=pairs)
    save_columns(outputs.columns, found.columns, len(rows), graph=snapshot.fingerprint, pairs=pairs)
    log.info(f"retrieved {found.labels.sum():,} of {labelled.answers.nnz:,} held-out links")
