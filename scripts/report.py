from linkstack.evaluation.report.assemble import write_report
from linkstack.workflow.jobs.job import job

with job(snakemake):
    params = snakemake.params
    write_report(
        snakemake.output[0], snakemake.input, params.title, params.ratios, params.slices["attributes"], params.about
    )
