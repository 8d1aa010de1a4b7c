from linkstack.common.components.component import build
from linkstack.common.components.fitting import Fitting
from linkstack.common.settings import TextSettings
from linkstack.recommend.rerank.learning import fit_reranker
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.rerank.two_stage import TwoStageConfig
from linkstack.scoring.origin import Origin
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params
    stacker = build(params.lists["stacker"]["component"])
    fitting = Fitting(**params.lists["stacker"]["fitting"], final=params.final)
    fitted = fit_reranker(inputs, stacker, fitting)
    config = TwoStageConfig.from_record(params.lists["recipe"]).with_fusion(inputs.fusion)
    runs = {name: build(reference) for name, reference in params.lists["runs"].items()}
    components = [*config.components, *runs.values(), stacker]
    origin = Origin.of(CachedSplit.open(inputs.whole), "all", inputs.embeddings, components)
    encoder = params.lists["encoder"] and TextSettings(**params.lists["encoder"])
    Reranker(origin, config, runs, fitting.seed, fitted, encoder).save(snakemake.output[0])
