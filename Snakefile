# linkstack: recommend papers to authors. Settings are in config.yaml.

from snakemake.utils import min_version

min_version("9.0")


configfile: f"{workflow.basedir}/config.yaml"


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/embeddings.smk"
include: "rules/features.smk"
include: "rules/stacking.smk"
include: "rules/results.smk"
include: "rules/recommend.smk"
include: "rules/report.smk"
include: "rules/companions.smk"
include: "rules/online.smk"
include: "rules/proteins.smk"
include: "rules/traffic.smk"
include: "rules/air.smk"


rule submission:
    """Label the test pairs: one file for each of `ratios`."""
    default_target: True
    input:
        plan.submissions,
        rules.predict.output,
        f"{RESULTS}_metrics.json",


rule recommend:
    """A reading list for every author, and its held-out recall."""
    input:
        rules.reading_lists.output,
        rules.list_metrics.output,


rule report:
    """One HTML page: the data, the model's accuracy, where it fails, and what it cost."""
    input:
        rules.write_report.output,


rule model:
    """Train what the Python API needs, with no test file."""
    input:
        rules.scorer.output,
        rules.reranker.output,
        embedding_files({name for block in plan.blocks.values() for name in block.embeddings}, [plan.test_view]),


rule ablation:
    """Out-of-fold F1 as the feature families are added one by one."""
    input:
        f"{RESULTS}_ablation.csv",


onstart:
    for name in {job.rule.name.partition("_")[0] for job in workflow.dag.jobs} & set(companions):
        companions[name].announce()
    if any(job.rule.name == "read_data" for job in workflow.dag.jobs):
        announce(plan)


onsuccess:
    used = {job.rule.name for job in workflow.dag.jobs}
    summarise(plan, used)
    for name in used & set(companions):
        companions[name].summarise()
