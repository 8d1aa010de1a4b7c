from typing import TYPE_CHECKING

from linkstack.common.settings import TextSettings
from linkstack.common.components.component import build
from linkstack.common.components.fitting import Fitting
from linkstack.workflow.jobs.job import job
from linkstack.recommend.rerank.learning import fit_reranker
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.rerank.two_stage import Recipe
from linkstack.scoring.origin import Origin
from linkstack.split.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params
    stacker, fitting = (
        build(params.lists["stacker"]["component"]),
        Fitting(**params.lists["stacker"]["fitting"], final=params.final),
    )
    fitted = fit_reranker(inputs, stacker, fitting)
    recipe = Recipe.from_record(params.lists["recipe"]).with_fusion(inputs.fusion)
    runs = {name: build(reference) for name, reference in params.lists["runs"].items()}
    components = [*recipe.components, *runs.values(), stacker]
    origin = Origin.of(CachedSnapshot.open(inputs.whole), "all", inputs.embeddings, components)
    encoder = params.lists["encoder"] and TextSettings(**params.lists["encoder"])
    Reranker(origin, recipe, runs, fitting.seed, fitted, encoder).save(snakemake.output[0])
