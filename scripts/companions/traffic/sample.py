from typing import TYPE_CHECKING

from linkstack.companions.traffic.rows import Day
from linkstack.companions.traffic.sampling import Rows, resampled, settled_before
from linkstack.core.workflow.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    datasets, features, test = snakemake.input.days[::2], snakemake.input.days[1::2], snakemake.input.test
    days, usable = (
        list(map(Rows.of_day, datasets, features)),
        settled_before(map(Day.load, datasets), Day.load(test[0])),
    )
    resampled(days, usable, Rows.of_day(*test), **snakemake.params.sampling).save(snakemake.output.dataset)
