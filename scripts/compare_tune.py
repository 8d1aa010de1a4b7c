from linkstack.common.components.component import build
from linkstack.common.components.fitting import Fitting
from linkstack.evaluation.compare.trials import load_trials, save_trials
from linkstack.evaluation.compare.tuning import Tuner
from linkstack.evaluation.compare.tuning_split import TuningSplit
from linkstack.split.cache import CachedSplit
from linkstack.split.holdouts import Holdout
from linkstack.workflow.jobs.job import job

with job(snakemake):
    search, on, whole = snakemake.params.search, snakemake.params.on, CachedSplit.open(snakemake.input.splits[0])
    tuning_split = TuningSplit(
        whole.load(), [Holdout(**holdout) for holdout in on["holdouts"]], on["tasks"], on["k"], on["metric"]
    )
    read = {name: build(reference) for name, reference in search["read"].items()}
    tuner = Tuner(build(search["model"]), search["fixed"], read, tuning_split, Fitting(device=search["device"]))
    trials = tuner.continued(load_trials(snakemake.input.earlier), int(snakemake.wildcards.trials))
    save_trials(snakemake.output[0], trials)
