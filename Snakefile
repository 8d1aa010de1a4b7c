# linkstack: recommend papers to authors. Settings are in config.yaml.

from snakemake.io import _IOFile
from snakemake.utils import min_version

from linkstack.common.machine import require_posix
from linkstack.workflow.jobs.scheduling import speed_up_scheduling
from linkstack.workflow.jobs.warm import start_jobs_warm
from linkstack.workflow.base_plan import COMPANIONS
from linkstack.workflow.earlier import EarlierResults
from linkstack.workflow.reuse import reuse_stage1

min_version("9.27")
require_posix()


configfile: f"{workflow.basedir}/config.yaml"


include: "rules/common.smk"
include: "rules/files.smk"
include: "rules/list_files.smk"
# The stages of the main job, in order. Their helpers, such as `cached` and `code`, are in the three files above.
include: "rules/read.smk"
include: "rules/split.smk"
include: "rules/embeddings.smk"
include: "rules/features.smk"
include: "rules/cascade.smk"
include: "rules/stacking.smk"
include: "rules/decision.smk"
include: "rules/recommend.smk"
include: "rules/report.smk"
include: "rules/inspect.smk"


# The other workflows are loaded only for their own targets, as in `snakemake --list-rules air`.
companions = {name: plan_of_companion(name) for name in COMPANIONS if is_asked_for(name)}
PLANS = [plan, *companions.values()]

for name in companions:

    include: f"rules/workflows/{name}.smk"


if IS_COMPARING:

    include: "rules/workflows/compare.smk"


include: "rules/demos.smk"


rule submission:
    """Label the test pairs: one file for each of `ratios`."""
    default_target: True
    input:
        plan.submissions,
        plan.tables.values(),
        rules.predict.output,
        rules.metrics.output,


rule lightgcn_submission:
    """Label the test pairs by the LightGCN ensemble alone."""
    input:
        plan.lightgcn_submissions,


rule recommend:
    """A reading list for every author, and its held-out recall."""
    input:
        rules.reading_lists.output,
        rules.list_metrics.output,
        rules.score_lists.output if plan.inputs["test_links"] else [],
        listing_files("readers").values() if plan.learns_in_time else [],


rule suggest:
    """What else each draft in the file `drafts` should cite."""
    input:
        rules.suggestions.output,
        listing_files("readers").values(),


rule report:
    """One HTML page: the data, the model's accuracy, where it fails, and what it cost."""
    input:
        rules.write_report.output,


rule table:
    """The validation pairs and the test rows, each with its ids, label, fold, scores and columns, as Parquet."""
    input:
        expand(rules.write_table.output, which=TABLE_FILES),
        rules.scorer.output,  # so that the API can open the run


rule tune:
    """Search the stacker's settings by `metric`, and write a preset with the best."""
    input:
        rules.tune_stacker.output,
        rules.metrics.output,


rule model:
    """Train what the Python API needs, with no test file."""
    input:
        rules.scorer.output,
        cached(**graph_and_embeddings(plan.splits.test, SCORED_EMBEDDINGS)).values(),
        [files for task in pipeline.list_pipelines for files in listing_files(task).values()],


rule rerankers:
    """Train what `linkstack suggest` needs: the models for known authors, new readers and drafts."""
    input:
        [files for task in pipeline.list_pipelines for files in listing_files(task).values()],


rule snapshots:
    """Each training graph's links under your own ids, to train a model elsewhere without a leak."""
    input:
        rules.export_training_graphs.output,


rule stage1:
    """Each embedding model's own F1 and AUC, beside the stack's."""
    input:
        rules.stage1_table.output,


rule ablation:
    """Out-of-fold F1 as the feature families are added one by one."""
    input:
        f"{RESULTS}_ablation.csv",


if workflow.is_main_process:
    say(unused_settings(plan, TARGETS))
    if not companions:
        say(reuse_stage1(plan))

earlier = []  # the results as they were before the first job


onstart:
    if workflow.local_exec:
        speed_up_scheduling(workflow, _IOFile)
        start_jobs_warm(len(list(workflow.dag.needrun_jobs())))
    if this_run:
        this_run.has_started(has_remote_jobs=workflow.non_local_exec)
    used = {job.rule.name for job in workflow.dag.jobs}
    if plan.is_among(used) and workflow.is_main_process:
        earlier.append(EarlierResults(plan))
    say(line for each in PLANS if each.is_among(used) for line in each.notices())
    say(f"warning: {line}" for line in plan.unread(map(plan_of_companion, COMPANIONS)) if plan.is_among(used))


onsuccess:
    used = {job.rule.name for job in workflow.dag.jobs}
    # Doubts about the input have scrolled away by now, or came in an earlier run.
    logs = (log for job in workflow.dag.jobs if "read" in job.rule.name.split("_") for log in job.log)
    say(line for line in messages_in(logs, "WARNING") if line.startswith("warning: "))
    say(line for results in earlier for line in results.settle())
    say(line for each in PLANS if each is plan or each.target in used for line in each.summary(used))
    say(tuning_summary() if "tune" in used else [])


onerror:
    say(line for results in earlier for line in results.after_failure())
