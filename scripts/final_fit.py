from typing import TYPE_CHECKING

from linkstack.core.jobs import job
from linkstack.papers.validation import Validation
from linkstack.stackers.interface import Fitted, Fitting, stacker_class

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    params, stacker = snakemake.params, snakemake.params.stacker
    table, labels, columns = Validation(snakemake.input, params.known_first).training_rows(snakemake.input.columns)
    fitting = Fitting(columns, stacker["settings"], params.seed, final=True, device=stacker["device"])
    model = stacker_class(stacker["kind"]).fit(table, labels, fitting)
    Fitted(stacker["kind"], columns, model).save(snakemake.output[0])
