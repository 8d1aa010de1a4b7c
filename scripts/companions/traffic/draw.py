from linkstack.companions.caching import save_fields
from linkstack.companions.traffic.rows import Day
from linkstack.companions.traffic.sampling import Draw
from linkstack.workflow.jobs.job import job

with job(snakemake):
    days, test = map(Day.load, snakemake.input.days), Day.load(snakemake.input.test)
    save_fields(snakemake.output.dataset, Draw.of(days, test, **snakemake.params.sampling))
