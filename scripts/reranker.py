from typing import TYPE_CHECKING

from linkstack.core.files import load_record
from linkstack.core.jobs import job
from linkstack.papers.blocks import block_jobs
from linkstack.papers.models import Reranker
from linkstack.papers.recommend.learning import fit_reranker
from linkstack.papers.validation import Validation

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params
    summary = load_record(inputs.dataset)
    examples = Validation(inputs, known_first=False)
    stacker = fit_reranker(examples, inputs.columns, params.stacker, params.retrieval["seed"], params.final)
    blocks = block_jobs(params.retrieval["blocks"])
    Reranker(summary["fingerprint"], params.retrieval["candidates"], blocks, stacker).save(snakemake.output[0])
