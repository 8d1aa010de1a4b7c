from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.core.jobs import job, log
from linkstack.papers.dataset import read_dataset, save_dataset
from linkstack.papers.settings import Files

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = {role: Path(path) for role, path in snakemake.input.items()}
    dataset = read_dataset(inputs, Files(**snakemake.params.files), integer=snakemake.params.ids == "integer")
    save_dataset(snakemake.output.dataset, dataset)
    log.info(", ".join(f"{count:,} {what.replace('_', ' ')}" for what, count in dataset.sizes().items()))
