from functools import partial
from typing import TYPE_CHECKING

from linkstack.core.jobs import job
from linkstack.papers.validation import Validation
from linkstack.stackers.folds import out_of_fold
from linkstack.stackers.interface import Fitting, stacker_class
from linkstack.stackers.settings import FoldSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    params, stacker = snakemake.params, snakemake.params.stacker
    validation = Validation(snakemake.input, params.known_first)
    table, labels, columns = validation.training_rows(snakemake.input.columns, params.only)
    fitting = Fitting(columns, stacker["settings"], params.seed, final=False, device=stacker["device"])
    fit = partial(stacker_class(stacker["kind"]).fit, fitting=fitting)
    folds = validation.folds(FoldSettings(**params.folds), params.seed)
    validation.save_scores(snakemake.output[0], out_of_fold(fit, table, labels, folds))
