import pandas as pd

from linkstack.common.store.files import atomic_write
from linkstack.scoring.validation import Validation
from linkstack.workflow.jobs.job import job

with job(snakemake):
    validation = Validation(snakemake.input, known_first=False)
    figures = [
        validation.measure(validation.load_scores(path), snakemake.params.metric) for path in snakemake.input.steps
    ]
    table = pd.DataFrame(figures, index=pd.Index(snakemake.params.names["steps"], name="step"))
    with atomic_write(snakemake.output[0]) as file:
        table.drop(columns=["oof_threshold", "oof_threshold_unseen"]).to_csv(file, float_format="%.5f")
