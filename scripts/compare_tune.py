from typing import TYPE_CHECKING

from linkstack.core.workflow.components import build
from linkstack.core.workflow.fitting import Fitting
from linkstack.core.workflow.jobs import job
from linkstack.papers.compare.trials import load_trials, save_trials
from linkstack.papers.compare.tuning import Tuner
from linkstack.papers.compare.yardstick import Yardstick
from linkstack.papers.snapshots.cache import CachedSnapshot
from linkstack.papers.snapshots.split import Mask

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    search, on, whole = snakemake.params.search, snakemake.params.on, CachedSnapshot.open(snakemake.input.snapshots[0])
    yardstick = Yardstick(whole.load(), [Mask(**mask) for mask in on["masks"]], on["tasks"], on["k"], on["metric"])
    read = {name: build(reference) for name, reference in search["read"].items()}
    tuner = Tuner(build(search["model"]), search["fixed"], read, yardstick, Fitting(device=search["device"]))
    trials = tuner.continued(load_trials(snakemake.input.earlier), int(snakemake.wildcards.trials))
    save_trials(snakemake.output[0], trials)
