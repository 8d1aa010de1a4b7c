from typing import TYPE_CHECKING

from linkstack.core.workflow.components import build
from linkstack.core.workflow.fitting import Fitting
from linkstack.core.workflow.jobs import job
from linkstack.papers.compare.models import fit_alone
from linkstack.papers.compare.trials import chosen, load_trials
from linkstack.papers.snapshots.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    snapshot, params = CachedSnapshot.open(snakemake.input.snapshots[0]), snakemake.params.model
    changes = chosen(load_trials(snakemake.input.trials), snakemake.wildcards.compared)
    array = fit_alone(build(params["component"]).with_settings(changes), snapshot.load(), Fitting(**params["fitting"]))
    snapshot.save(snakemake.output.array, array)
