import pandas as pd

from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.companions.traffic.decision import Decision
from linkstack.companions.traffic.rows import CURRENT, FUTURE, LINK
from linkstack.workflow.jobs.job import job

with job(snakemake):
    test, decision = CachedDataset(snakemake.input.test[0]), Decision.load(snakemake.input.decision[0])
    asked = pd.DataFrame(
        test.part("heads")[:, [LINK, CURRENT, FUTURE]], columns=["link", "current_slice_id", "future_slice_id"]
    )
    write_for_spreadsheets(
        snakemake.output[0], asked.assign(label=decision.statuses(test.stacked(snakemake.input.scores)))
    )
