from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import save_record
from linkstack.companions.online.history import History
from linkstack.companions.online.learners import LearnerConfig
from linkstack.companions.online.replay import batches_of, replay
from linkstack.companions.online.settings import ReplaySettings
from linkstack.workflow.jobs.job import job

with job(snakemake):
    config, history = LearnerConfig(**snakemake.params.model), History.load(snakemake.input.dataset)
    settings = ReplaySettings(**snakemake.params.replay)
    history = history.rows(slice(-settings.rows, None))
    batches = batches_of(history, settings)
    history = history.without(config.left_out(history.rows(slice(batches[0].start))))
    scores, seconds = replay(config.learner(snakemake.wildcards.learner), history, batches)
    CachedDataset(snakemake.input.dataset).save(snakemake.output.scores, scores, ["frozen", "updated"])
    save_record(snakemake.output.seconds, seconds)
