from typing import TYPE_CHECKING

from linkstack.core.workflow.components import build
from linkstack.core.workflow.fitting import Fitting
from linkstack.core.workflow.jobs import job
from linkstack.papers.recommend.learning import fit_reranker
from linkstack.papers.recommend.recommender import Recipe
from linkstack.papers.recommend.reranker import Reranker
from linkstack.papers.scoring.origin import Origin
from linkstack.papers.scoring.validation import Validation
from linkstack.papers.snapshots.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params
    stacker, fitting = build(params.stacker["component"]), Fitting(**params.stacker["fitting"], final=params.final)
    fitted = fit_reranker(Validation(inputs, known_first=False), inputs.columns, stacker, fitting)
    recipe = Recipe.from_record(params.lists["recipe"])
    runs = {name: build(reference) for name, reference in params.lists["runs"].items()}
    components = [*recipe.components, *runs.values(), stacker]
    origin = Origin.of(CachedSnapshot.open(inputs.whole), "all", inputs.embeddings, components)
    Reranker(origin, recipe, runs, fitting.seed, fitted).save(snakemake.output[0])
