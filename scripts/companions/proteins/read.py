from linkstack.companions.proteins.inputs import prepare
from linkstack.workflow.jobs.job import input_paths, job

with job(snakemake):
    prepare(input_paths(snakemake), snakemake.params.min_taxon, snakemake.output.dataset)
