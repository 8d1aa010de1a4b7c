from functools import partial
from typing import TYPE_CHECKING

from linkstack.core.arrays import save_array
from linkstack.core.jobs import job
from linkstack.papers.validation import Validation
from linkstack.stackers.folds import out_of_fold
from linkstack.stackers.settings import FoldSettings, TreeSettings
from linkstack.stackers.trees import Trees

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params
    validation = Validation(inputs.dataset, inputs.links, inputs.pairs, inputs.labels)
    table = validation.table(inputs.columns)
    used = [params.only in name for name in table.columns]
    fit = partial(Trees.fit, settings=TreeSettings(**params.lightgbm), seed=params.seed, final=False)
    folds = validation.folds(FoldSettings(**params.folds), params.seed)
    scores = out_of_fold(fit, table.rows().compress(used, axis=1), validation.labels, folds)
    save_array(snakemake.output[0], scores, ["score"], **validation.aligned_to)
