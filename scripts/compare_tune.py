from typing import TYPE_CHECKING

from linkstack.common.components.component import build
from linkstack.common.components.fitting import Fitting
from linkstack.workflow.jobs.job import job
from linkstack.evaluation.compare.trials import load_trials, save_trials
from linkstack.evaluation.compare.tuning import Tuner
from linkstack.evaluation.compare.tuning_split import Yardstick
from linkstack.split.cache import CachedSnapshot
from linkstack.split.holdouts import Mask

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    search, on, whole = snakemake.params.search, snakemake.params.on, CachedSnapshot.open(snakemake.input.snapshots[0])
    yardstick = Yardstick(whole.load(), [Mask(**mask) for mask in on["masks"]], on["tasks"], on["k"], on["metric"])
    read = {name: build(reference) for name, reference in search["read"].items()}
    tuner = Tuner(build(search["model"]), search["fixed"], read, yardstick, Fitting(device=search["device"]))
    trials = tuner.continued(load_trials(snakemake.input.earlier), int(snakemake.wildcards.trials))
    save_trials(snakemake.output[0], trials)
