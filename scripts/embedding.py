from typing import TYPE_CHECKING

from linkstack.core.arrays import save_array
from linkstack.core.devices import choose_device
from linkstack.core.jobs import job
from linkstack.core.progress import progress
from linkstack.papers.cache import cached_graphs
from linkstack.papers.embeddings.training import train
from linkstack.papers.settings import TrainingSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, outputs = snakemake.input, snakemake.output
    settings = TrainingSettings(**snakemake.params.training)
    for view, graph in enumerate(progress(cached_graphs(inputs.dataset, inputs.links), "graphs")):
        validation = None
        if settings.keep == "best" and view < len(inputs.pairs):  # the graph of all rows has none
            validation = graph.labelled_pairs(inputs.pairs[view], inputs.labels[view])
        checkpoints = train(
            graph.load(),
            settings,
            dim=int(snakemake.wildcards.dim),
            seed=int(snakemake.wildcards.seed),
            device=choose_device(snakemake.params.device),
            validation=validation,
        )
        save_array(outputs.best[view], checkpoints.best, graph=graph.fingerprint)
        save_array(outputs.other[view], checkpoints.other, graph=graph.fingerprint)
