from typing import TYPE_CHECKING

from linkstack.core.files import load_record
from linkstack.core.jobs import job
from linkstack.papers.blocks import block_jobs
from linkstack.papers.models import Scorer
from linkstack.stackers.stage import FinalStage

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params.scorer
    stage = FinalStage.join(inputs.members, inputs.blend)
    dataset = load_record(inputs.dataset)["fingerprint"]
    Scorer(**params | {"dataset": dataset, "blocks": block_jobs(params["blocks"]), "stage": stage}).save(
        snakemake.output[0]
    )
