from typing import TYPE_CHECKING

from linkstack.core.arrays import save_array
from linkstack.core.devices import choose_device
from linkstack.core.jobs import job
from linkstack.papers.cache import CachedGraph
from linkstack.papers.embeddings.training import train
from linkstack.papers.settings import TrainingSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    graph = CachedGraph(snakemake.input.dataset, snakemake.input.links)
    pairs, labels = (
        graph.stored(snakemake.input[part], graph=graph.fingerprint).values for part in ("pairs", "labels")
    )
    checkpoints = train(
        graph.load(),
        TrainingSettings(**snakemake.params.training),
        dim=int(snakemake.wildcards.dim),
        seed=int(snakemake.wildcards.seed),
        device=choose_device(snakemake.params.device),
        validation=(pairs, labels),
    )
    save_array(snakemake.output.best, checkpoints.best, graph=graph.fingerprint)
    save_array(snakemake.output.other, checkpoints.other, graph=graph.fingerprint)
