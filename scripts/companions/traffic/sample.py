from linkstack.companions.caching import save_fields
from linkstack.companions.traffic.table import Rows
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs = snakemake.input
    save_fields(snakemake.output.dataset, Rows.drawn(inputs.draw[0], inputs.days[::2], inputs.days[1::2]))
