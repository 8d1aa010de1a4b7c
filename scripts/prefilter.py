import numpy as np

from linkstack.common.seeds import named_rng
from linkstack.common.store.files import save_record
from linkstack.scoring.cascade import Prefilter, rows_of
from linkstack.scoring.validation import Validation
from linkstack.stackers.folds import FoldSettings, out_of_fold
from linkstack.stackers.linear import SAMPLE_ROWS, Linear
from linkstack.workflow.jobs.job import job, log

with job(snakemake):
    params, outputs = snakemake.params, snakemake.output
    validation, rng = Validation(snakemake.input, params.known_first), named_rng(params.seed, "screen")
    table, labels, columns = validation.training_rows(snakemake.input.columns)

    def fit(rows: np.ndarray, answers: np.ndarray) -> Linear:
        drawn = np.sort(rng.permutation(len(rows))[: 2 * SAMPLE_ROWS])
        model = Linear.fit(rows[drawn], answers[drawn])
        return model._replace(bias=model.bias + float(np.log(validation.odds)))

    scores = out_of_fold(fit, table, labels, validation.folds(FoldSettings(**params.folds), params.seed))
    prefilter = Prefilter(fit(table, labels), columns, **params.limits).for_enough_rows(scores, labels)
    save_record(outputs.prefilter, prefilter.to_record())
    for number, split in enumerate(validation.splits):
        (own, asked), pairs = validation.in_holdout(number, scores), validation.lists[number]
        split.save(outputs.scores[number], own, ["score"], pairs=pairs)
        split.save(outputs.open[number], rows_of(prefilter.leaves_open(own) & asked), ["pair"], pairs=pairs)
    log.info(f"{prefilter.leaves_open(scores).mean():.0%} of the validation pairs stay open")
