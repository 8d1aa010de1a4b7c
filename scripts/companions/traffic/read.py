from pathlib import Path

from linkstack.companions.traffic.encodings import tally
from linkstack.companions.traffic.rows import Day
from linkstack.companions.traffic.settings import Clock
from linkstack.workflow.jobs.job import job

with job(snakemake):
    day = Day.read(Path(snakemake.input[0]), Clock(**snakemake.params.clock), snakemake.params.labelled)
    day.save(snakemake.output.dataset, tally=tally(day))
