from typing import TYPE_CHECKING

from linkstack.core.jobs import job
from linkstack.traffic.sampling import Rows, resampled

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    days = list(map(Rows.of_day, snakemake.input.days[::2], snakemake.input.days[1::2]))
    resampled(days, Rows.of_day(*snakemake.input.test), **snakemake.params.sampling).save(snakemake.output.dataset)
