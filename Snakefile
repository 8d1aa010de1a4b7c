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


rule submission:
    """Label the test pairs: one file for each of `ratios`."""
    default_target: True
    input:
        plan.submissions,
        f"{RESULTS}_metrics.json",


rule ablation:
    """Out-of-fold F1 as the feature families are added one by one."""
    input:
        f"{RESULTS}_ablation.csv",


onstart:
    announce(plan)


onsuccess:
    summarise(plan, {job.rule.name for job in workflow.dag.jobs})
