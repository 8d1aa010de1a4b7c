import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.core.store.files import atomic_write, save_record
from linkstack.core.workflow.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake), atomic_write(snakemake.output.lists) as joined:
    # An update makes the same lists again.
    save_record(snakemake.output.filters, {"path": snakemake.output.lists, **snakemake.params.asked})
    for number, path in enumerate(snakemake.input):
        with Path(path).open("rb") as shard:
            header = shard.readline()
            joined.write(b"" if number else header)
            shutil.copyfileobj(shard, joined)
