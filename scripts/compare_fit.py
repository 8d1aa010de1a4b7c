from linkstack.common.components.component import build
from linkstack.common.components.fitting import Fitting
from linkstack.evaluation.compare.models import fit_alone
from linkstack.evaluation.compare.trials import chosen, load_trials
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job

with job(snakemake):
    split, params = CachedSplit.open(snakemake.input.splits[0]), snakemake.params.model
    changes = chosen(load_trials(snakemake.input.trials), snakemake.wildcards.compared)
    array = fit_alone(build(params["component"]).with_settings(changes), split.load(), Fitting(**params["fitting"]))
    split.save(snakemake.output.array, array)
