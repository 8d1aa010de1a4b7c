from linkstack.common.components.fitting import Fitting
from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.scores import pooled
from linkstack.companions.proteins.settings import GCNSettings
from linkstack.companions.proteins.stages import stacked_scores
from linkstack.workflow.jobs.job import job

with job(snakemake):
    scope, fitting = snakemake.params.scope, Fitting(**snakemake.params.fitting)
    data = Proteins(snakemake.input.dataset, scope["terms"])
    bases = list(map(data.load_scores, snakemake.input.bases, snakemake.params.trained))
    if settings := snakemake.params.settings:
        scores_of = stacked_scores(data, bases, GCNSettings(**settings), scope["folds"], fitting)
        data.save_scores(snakemake.output[0], scores_of, scope["kept"])
    else:
        data.save_scores(snakemake.output[0], lambda rows: pooled(bases, rows), scope["kept"])
