from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.common.components.component import build
from linkstack.workflow.jobs.job import job
from linkstack.evaluation.compare.models import Contestant
from linkstack.scoring.validation import Validation
from linkstack.split.cache import per_view

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, models = snakemake.input, snakemake.params.models
    validation, parts = Validation(inputs, known_first=False), defaultdict(list)
    arrays = per_view(inputs.embeddings, len(validation.snapshots))
    for snapshot, pairs, paths in zip(validation.snapshots, inputs.pairs, arrays, strict=True):
        graph = snapshot.load()
        for (name, model), path in zip(models.items(), paths, strict=True):
            contestant = Contestant(graph, build(model), snapshot.embeddings([path]))
            parts[name].append(contestant.scores(snapshot.pairs(pairs).values))
    scores = {name: np.concatenate(each) for name, each in parts.items()} | {
        "stack": validation.load_scores(inputs.scores)
    }
    figures = [validation.measure(own, snakemake.params.metric) for own in scores.values()]
    measured = pd.DataFrame(figures, pd.Index(scores, name="model"), dtype=float)
    table = measured.rename(columns=lambda name: name.removeprefix("oof_")).reset_index()
    write_for_spreadsheets(snakemake.output[0], table.drop(columns=["threshold", "threshold_unseen"]))
