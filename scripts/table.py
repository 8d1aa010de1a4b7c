from pathlib import Path

from linkstack.scoring.aligned import AlignedTables
from linkstack.workflow.jobs.job import job

with job(snakemake):
    AlignedTables(Path(snakemake.input.run_index).parent).write(snakemake.wildcards.which, snakemake.output[0])
