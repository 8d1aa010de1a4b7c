from typing import TYPE_CHECKING

from linkstack.core.datasets import CachedDataset
from linkstack.core.files import save_record
from linkstack.core.jobs import job
from linkstack.traffic.decision import Decision
from linkstack.traffic.rows import LABEL

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    sample, share = CachedDataset(snakemake.input.dataset), snakemake.params.network_share
    members, labels = sample.stacked(snakemake.input.scores), sample.part("heads")[:, LABEL]
    decision = Decision.fit(members, labels, None if share == "fitted" else [1 - share, share])
    save_record(snakemake.output[0], decision.to_record())
