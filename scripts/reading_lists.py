import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.core.store.files import atomic_write
from linkstack.core.workflow.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake), atomic_write(snakemake.output[0]) as joined:
    for number, path in enumerate(snakemake.input):
        with Path(path).open("rb") as shard:
            header = shard.readline()
            joined.write(b"" if number else header)
            shutil.copyfileobj(shard, joined)
