from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.core.jobs import job
from linkstack.papers.demo import Size, generate, write_world

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    write_world(generate(Size()), Path(snakemake.params.folder))
