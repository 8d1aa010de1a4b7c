from linkstack.common.components.component import build
from linkstack.common.components.fitting import Fitting
from linkstack.common.store.files import save_record
from linkstack.scoring.validation import Validation
from linkstack.stackers.interface import Fitted
from linkstack.workflow.jobs.job import job

with job(snakemake):
    params, validation = snakemake.params.stacker, Validation(snakemake.input, snakemake.params.known_first)
    table, labels, columns = validation.training_rows(snakemake.input.columns)
    fitting = Fitting(**params["fitting"], columns=columns)
    fitted = Fitted.fit(build(params["component"]), table, labels, fitting, validation.odds)
    save_record(snakemake.output[0], fitted.to_record())
