import shutil
from pathlib import Path

from linkstack.common.store.files import atomic_write, checksum, save_record
from linkstack.workflow.jobs.job import job

with job(snakemake):
    with atomic_write(lists := snakemake.output.lists) as joined:
        for number, path in enumerate(snakemake.input):
            with Path(path).open("rb") as shard:
                header = shard.readline()
                joined.write(b"" if number else header)
                shutil.copyfileobj(shard, joined)
    # An update makes the same lists again, unless the file has been edited.
    save_record(snakemake.output.filters, {"path": lists, "checksum": checksum(lists), **snakemake.params.asked})
