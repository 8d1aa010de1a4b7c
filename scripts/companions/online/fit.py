from linkstack.companions.online.history import History
from linkstack.companions.online.learners import LearnerConfig
from linkstack.online.api import OnlineModel
from linkstack.workflow.jobs.job import job

with job(snakemake):
    config, history = LearnerConfig(**snakemake.params.model), History.load(snakemake.input.dataset)
    history = history.without(config.left_out(history))
    OnlineModel(history.schema, config.deepgbm_for(history)).save(snakemake.output[0])
