from functools import partial
from typing import TYPE_CHECKING

from linkstack.common.components.component import build
from linkstack.common.components.fitting import Fitting
from linkstack.workflow.jobs.job import job
from linkstack.common.progress import progress
from linkstack.graph.similarity import dot_product_figure
from linkstack.split.cache import CachedSnapshot, per_view

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params.model
    model, snapshots = build(params["component"]), list(map(CachedSnapshot.open, inputs.snapshots))
    for view, snapshot in enumerate(progress(snapshots, "snapshots")):
        graph, fitting = snapshot.load(), Fitting(**params["fitting"])
        if view < len(inputs.pairs):  # only if the model watches validation, and never for the view `all`
            validation = snapshot.labelled_pairs(inputs.pairs[view], inputs.labels[view])
            fitting = fitting._replace(
                judge=partial(dot_product_figure, graph, *validation, metric=snakemake.params.metric)
            )
        paths = per_view(snakemake.output.arrays, len(snapshots))[view]
        for path, array in zip(paths, model.checked_fit(graph, fitting), strict=True):
            snapshot.save(path, array)
