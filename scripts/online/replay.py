from typing import TYPE_CHECKING

from linkstack.core.datasets import CachedDataset
from linkstack.core.files import save_record
from linkstack.core.jobs import job
from linkstack.online.history import History
from linkstack.online.learners import Recipe
from linkstack.online.replay import batches_of, replay
from linkstack.online.settings import ReplaySettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    recipe, history = Recipe.of(snakemake.params.model), History.load(snakemake.input.dataset)
    batches = batches_of(history, ReplaySettings(**snakemake.params.replay))
    history = history.without(recipe.left_out(history.rows(slice(batches[0].start))))
    scores, seconds = replay(recipe.learner(snakemake.wildcards.learner), history, batches)
    CachedDataset(snakemake.input.dataset).save(snakemake.output.scores, scores, ["frozen", "updated"])
    save_record(snakemake.output.seconds, seconds)
