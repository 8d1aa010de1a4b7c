from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.core.jobs import job, log
from linkstack.core.settings import TextSettings
from linkstack.papers.dataset import save_dataset
from linkstack.papers.inputs import read_dataset
from linkstack.papers.settings import Files

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    params, inputs = snakemake.params, {role: Path(path) for role, path in snakemake.input.items()}
    text = TextSettings(**params.text["settings"])
    dataset = read_dataset(inputs, Files(**params.files), params.ids == "integer", text, params.text["device"])
    save_dataset(snakemake.output.dataset, dataset)
    log.info(", ".join(f"{count:,} {what.replace('_', ' ')}" for what, count in dataset.sizes().items() if count))
