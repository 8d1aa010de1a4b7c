from typing import TYPE_CHECKING

import pandas as pd

from linkstack.core.arrays import Stored
from linkstack.core.files import atomic_write
from linkstack.core.jobs import job
from linkstack.papers.validation import Validation

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    validation = Validation(inputs.dataset, inputs.links, inputs.pairs, inputs.labels)
    figures = [validation.measure(Stored(path, **validation.aligned_to).values) for path in inputs.steps]
    table = pd.DataFrame(figures, index=pd.Index(snakemake.params.names["steps"], name="step"))
    with atomic_write(snakemake.output[0]) as file:
        table.filter(regex="f1|auc").to_csv(file, float_format="%.5f")
