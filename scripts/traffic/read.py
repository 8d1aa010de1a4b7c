from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.core.jobs import job
from linkstack.traffic.encodings import tally
from linkstack.traffic.rows import Day
from linkstack.traffic.settings import Clock

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    day = Day.read(Path(snakemake.input[0]), Clock(**snakemake.params.clock), snakemake.params.labelled)
    day.save(snakemake.output.dataset, tally=tally(day))
