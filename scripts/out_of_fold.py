from functools import partial

from linkstack.common.components.component import build
from linkstack.common.components.fitting import Fitting
from linkstack.scoring.validation import Validation
from linkstack.stackers.folds import FoldSettings, out_of_fold
from linkstack.stackers.interface import Fitted
from linkstack.workflow.jobs.job import job

with job(snakemake):
    params, validation = snakemake.params, Validation(snakemake.input, snakemake.params.known_first)
    table, labels, columns = validation.training_rows(snakemake.input.columns, params.only)
    fitting = Fitting(**params.stacker["fitting"], final=False, columns=columns)
    fit = partial(Fitted.fit, build(params.stacker["component"]), fitting=fitting, odds=validation.odds)
    folds = validation.folds(FoldSettings(**params.folds), fitting.seed)
    validation.save_scores(snakemake.output.scores, out_of_fold(fit, table, labels, folds)[validation.is_judged])
