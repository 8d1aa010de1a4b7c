from typing import TYPE_CHECKING

from linkstack.core.arrays import Stored
from linkstack.core.files import save_record
from linkstack.core.jobs import job
from linkstack.papers.validation import Validation

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    validation = Validation(inputs.dataset, inputs.links, inputs.pairs, inputs.labels)
    table = validation.table(inputs.columns)
    metrics = {
        "columns": len(table.columns),
        **validation.measure(Stored(inputs.scores, **validation.aligned_to).values),
        "validation_pairs": len(validation.labels),
        "validation_pairs_unseen": int((~validation.known).sum()),
        "blocks": {block.path.stem: len(block.columns) for block in table.blocks},
        **snakemake.params.left_out,
    }
    save_record(snakemake.output[0], metrics)
