import pandas as pd

from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.companions.online.tasks import TASKS
from linkstack.online.api import load
from linkstack.workflow.jobs.job import job

with job(snakemake):
    model, task = load(snakemake.input.model[0]), TASKS[snakemake.params.task]
    for batch in snakemake.input.batches:
        model.update(batch)
    predictions = pd.DataFrame({task.column: model.predict(snakemake.input.test[0])})
    write_for_spreadsheets(snakemake.output.predictions, predictions.reset_index(names="Index"), task.digits)
    model.save(snakemake.output.model)
