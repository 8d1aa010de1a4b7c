from typing import TYPE_CHECKING

import pandas as pd

from linkstack.core.jobs import job
from linkstack.core.spreadsheets import write_for_spreadsheets
from linkstack.online.api import load

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    model = load(snakemake.input.model[0])
    for batch in snakemake.input.batches:
        model.update(batch)
    probabilities = pd.DataFrame({"Probability": model.predict(snakemake.input.test[0])})
    write_for_spreadsheets(snakemake.output.predictions, probabilities.reset_index(names="Index"))
    model.save(snakemake.output.model)
