from typing import TYPE_CHECKING

from linkstack.core.files import save_record
from linkstack.core.jobs import job
from linkstack.papers.validation import Validation
from linkstack.stackers.settings import TreeSettings
from linkstack.stackers.trees import Trees

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params
    validation = Validation(inputs.dataset, inputs.links, inputs.pairs, inputs.labels)
    table = validation.table(inputs.columns)
    model = Trees.fit(table.rows(), validation.labels, TreeSettings(**params.lightgbm), params.seed, final=True)
    save_record(snakemake.output[0], {"columns": table.columns, **model.to_record()})
