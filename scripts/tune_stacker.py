from linkstack.common.components.component import build
from linkstack.common.components.fitting import Fitting
from linkstack.common.store.files import save_record
from linkstack.evaluation.tune.result import write_preset
from linkstack.evaluation.tune.search import StackTuner
from linkstack.evaluation.tune.settings import TuneSettings
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, params, stack = snakemake.input, snakemake.params, snakemake.params.stack
    tuner = StackTuner(inputs, params.run, stack["blend"] and build(stack["blend"]), Fitting(**stack["fitting"]))
    members = zip(map(build, stack["members"]), stack["blocks"], inputs.members, strict=True)
    found = tuner.tune([tuner.member(*member) for member in members], stack["keys"], TuneSettings(**params.limits))
    save_record(snakemake.output.record, found)
    write_preset(snakemake.output.preset, found, stack["extends"])
