from functools import partial

import numpy as np

from linkstack.common.components.component import build
from linkstack.common.components.fitting import Fitting
from linkstack.common.store.files import save_record
from linkstack.scoring.validation import Validation
from linkstack.stackers.folds import FoldSettings, out_of_fold
from linkstack.stackers.interface import Fitted
from linkstack.workflow.jobs.job import job, log

with job(snakemake):
    params, validation = snakemake.params, Validation(snakemake.input, snakemake.params.known_first)
    blend = build(params.stacker["component"])
    members = np.column_stack([validation.load_scores(path) for path in snakemake.input.members])[validation.learned]
    labels, fitting = validation.labels[validation.learned], Fitting(**params.stacker["fitting"], columns=blend.members)
    fit = partial(Fitted.fit, blend, fitting=fitting)
    folds = validation.folds(FoldSettings(**params.folds), fitting.seed)[validation.is_judged]
    validation.save_scores(snakemake.output.scores, out_of_fold(fit, members, labels, folds))
    save_record(snakemake.output.weights, weights := blend.fit(members, labels, fitting))
    log.info(f"for {' and '.join(blend.members)}: {weights}")
