from linkstack.common.components.fitting import Fitting
from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.stages import base_scores
from linkstack.workflow.jobs.job import job

with job(snakemake):
    params, scope = snakemake.params, snakemake.params.scope
    data, name = Proteins(snakemake.input.dataset, scope["terms"]), snakemake.wildcards.base
    scores_of = base_scores(data, name, params.settings, params.condition, scope["folds"], Fitting(**params.fitting))
    data.save_scores(snakemake.output[0], scores_of, scope["kept"])
