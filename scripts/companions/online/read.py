from linkstack.companions.online.history import History
from linkstack.companions.online.settings import ColumnSettings
from linkstack.workflow.jobs.job import input_paths, job, log

with job(snakemake):
    columns = ColumnSettings(**snakemake.params.columns)
    history = History.read(input_paths(snakemake)["train"][0], columns, snakemake.params.task)
    history.save(snakemake.output.dataset)
    log.info(f"{len(history.labels):,} rows. Categories: {', '.join(history.schema.categories) or 'none'}")
