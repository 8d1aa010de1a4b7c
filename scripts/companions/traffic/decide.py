from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import save_record
from linkstack.companions.traffic.decision import Decision
from linkstack.companions.traffic.rows import LABEL
from linkstack.workflow.jobs.job import job

with job(snakemake):
    sample, share = CachedDataset(snakemake.input.dataset), snakemake.params.network_share
    members, labels = sample.stacked(snakemake.input.scores), sample.part("heads")[:, LABEL]
    decision = Decision.fit(members, labels, None if share == "fitted" else [1 - share, share])
    save_record(snakemake.output[0], decision.to_record())
