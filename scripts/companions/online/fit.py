from typing import TYPE_CHECKING

from linkstack.companions.online.history import History
from linkstack.companions.online.learners import Recipe
from linkstack.workflow.jobs.job import job
from linkstack.online.api import OnlineModel

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    recipe, history = Recipe.of(snakemake.params.model), History.load(snakemake.input.dataset)
    history = history.without(recipe.left_out(history))
    OnlineModel(history.schema, recipe.deepgbm_for(history)).save(snakemake.output[0])
