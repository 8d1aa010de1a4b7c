from collections import defaultdict

import numpy as np
import pandas as pd

from linkstack.common.components.component import build
from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.evaluation.compare.models import ComparedModel
from linkstack.scoring.validation import Validation
from linkstack.split.cache import per_split
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, models = snakemake.input, snakemake.params.models
    validation, parts = Validation(inputs, known_first=False), defaultdict(list)
    arrays = per_split(inputs.embeddings, len(validation.splits))
    for split, pairs, paths in zip(validation.splits, inputs.pairs, arrays, strict=True):
        graph = split.load()
        for (name, model), path in zip(models.items(), paths, strict=True):
            compared = ComparedModel(graph, build(model), split.embeddings([path]))
            parts[name].append(compared.scores(split.pairs(pairs).values))
    scores = {name: np.concatenate(each) for name, each in parts.items()}
    scores["stack"] = validation.load_scores(inputs.scores)
    figures = [validation.measure(own, snakemake.params.metric) for own in scores.values()]
    measured = pd.DataFrame(figures, pd.Index(scores, name="model"), dtype=float)
    table = measured.rename(columns=lambda name: name.removeprefix("oof_")).reset_index()
    write_for_spreadsheets(snakemake.output[0], table.drop(columns=["threshold", "threshold_unseen"]))
