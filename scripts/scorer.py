from linkstack.common.components.component import build
from linkstack.common.store.files import load_record
from linkstack.features.describe import block_jobs
from linkstack.scoring.cascade import Prefilter
from linkstack.scoring.fallback import Fallback
from linkstack.scoring.origin import Origin
from linkstack.scoring.scorer import Scorer, load_fitted
from linkstack.split.cache import CachedSplit
from linkstack.stackers.interface import Fitted
from linkstack.stackers.stage import FinalStage
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params.scorer
    blocks, members, blend = block_jobs(params["blocks"]), list(map(load_fitted, inputs.members)), None
    if params["blend"]:
        blend = Fitted(
            build(params["blend"]), [member.stacker.name for member in members], load_record(inputs.blend[0])
        )
    components = [*(each.block for each in blocks.values()), *(member.stacker for member in members)]
    origin = Origin.of(CachedSplit.open(inputs.splits[0]), params["split"], inputs.embeddings, components)
    prefilter = Prefilter.from_record(load_record(inputs.prefilter[0])) if inputs.prefilter else None
    fallback = Fallback.for_holdouts([load_record(path)["cold_pairs"] for path in inputs.holdouts], params["negatives"])
    scorer = Scorer(origin, params["known_first"], blocks, FinalStage(members, blend), prefilter, fallback)
    scorer.save(snakemake.output[0])
