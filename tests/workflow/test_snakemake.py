"""All that linkstack asks of Snakemake beyond its public interfaces, and its logger plugin, against the real thing."""

import subprocess
import sys

import psutil
import pytest

from linkstack.common.report.timings import cost_by_rule
from linkstack.workflow.jobs.orphans import JOBS, RUNS, clear_leftovers, record_job
from linkstack.workflow.jobs.warm import ADDRESS
from terminal import ERASED, at_a_terminal
from workflow import warm_server

SLEEPER = """
from linkstack.workflow.jobs.runs import ThisRun
from linkstack.workflow.jobs.warm import start_jobs_warm
this_run = ThisRun()
rule sleep:
    output: "out"
    log: "log"
    script: "sleep.py"
onstart:
    start_jobs_warm(1)
    this_run.has_started(has_remote_jobs=False)
"""
SLEEPING_JOB = """
import os, time
from linkstack.workflow.jobs.job import job
with job(snakemake):
    print(os.getpid(), flush=True)
    time.sleep(99)
"""
LOOKING_INSIDE = """
from linkstack.workflow.jobs.scheduling import speed_up_scheduling
rule hold:
    output: "out"
    log: "logs/hold.log"
    benchmark: "logs/hold.tsv"
    shell: "{sys.executable} -c 'import time; held = bytearray(b\\"x\\") * 300_000_000; time.sleep(2)'; touch out"
onstart:
    print(workflow.is_main_process, workflow.local_exec, workflow.non_local_exec, workflow.output_settings.dryrun)
    print(workflow.resource_settings.cores, [(job.rule.name, *job.log) for job in workflow.dag.jobs])
    print(type(workflow.scheduler.job_rate_limiter).__name__)
    speed_up_scheduling(workflow, snakemake.io._IOFile)
onsuccess:
    import threading
    print(sum(type(thread) is threading.Timer for thread in threading.enumerate()))
"""
COPYING = """
from linkstack.workflow.jobs.scheduling import speed_up_scheduling
rule copy:
    input: "in"
    output: "out"
    shell: "echo >> runs; touch out"
onstart:
    speed_up_scheduling(workflow, snakemake.io._IOFile)
"""
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--cores", "1"]


def test_the_workflow_object_says_what_we_read_and_the_limiter_can_be_taken_out(tmp_path):
    (tmp_path / "Snakefile").write_text(f"import sys\n{LOOKING_INSIDE}")
    lines = subprocess.check_output(SNAKEMAKE, cwd=tmp_path, text=True).splitlines()
    assert lines == ["True True False False", "1 [('hold', 'logs/hold.log')]", "JobRateLimiter", "0"]
    cost = cost_by_rule([tmp_path / "logs"]).loc["hold"]
    assert cost["seconds"] >= 2 and 300 < cost["peak_mb"] < 400


@pytest.mark.parametrize(("largest", "is_rerun"), [("0", True), ("1000", False)])
def test_checksums_are_skipped_only_where_the_profile_turns_them_off(tmp_path, largest, is_rerun):
    (tmp_path / "Snakefile").write_text(COPYING)
    for _ in range(2):
        (tmp_path / "in").write_text("the same")
        subprocess.run([*SNAKEMAKE, "--max-checksum-file-size", largest], cwd=tmp_path, check=True)
    assert len((tmp_path / "runs").read_text()) == 1 + is_rerun


def is_alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("earlier", ["killed", "killed, with warm jobs", "alive", "elsewhere", "with remote jobs"])
def test_only_a_run_that_is_certainly_dead_loses_its_lock_and_its_jobs(tmp_path, monkeypatch, earlier):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(ADDRESS, warm_server() if "warm" in earlier else "off")
    (tmp_path / "Snakefile").write_text(SLEEPER)
    (tmp_path / "sleep.py").write_text(SLEEPING_JOB)
    with subprocess.Popen(SNAKEMAKE, stdout=subprocess.PIPE) as run:
        job = psutil.Process(int(run.stdout.readline()))
        (folder,) = RUNS.iterdir()
        if earlier != "alive":
            run.kill()
            run.wait()
        if earlier == "elsewhere":
            folder.rename(f"{folder}-2")
        if earlier == "with remote jobs":
            (folder / "remote").touch()
        (tmp_path / "sleep.py").write_text("open('out', 'w')")
        took_over = subprocess.run([*SNAKEMAKE, "--rerun-incomplete"]).returncode == 0
        assert took_over == earlier.startswith("killed") != is_alive(job)
        assert any(RUNS.iterdir()) != took_over
        clear_leftovers(tmp_path)
        assert not is_alive(job)


def test_a_process_is_spared_though_it_names_a_jobs_script_or_has_got_a_jobs_id(tmp_path):
    script, jobs = tmp_path / ".snakemake/scripts/job.py", tmp_path / RUNS / "earlier/jobs"
    jobs.mkdir(parents=True)
    command = [sys.executable, "-c", "print(input())", script]
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as pager:
        (jobs / f"{pager.pid} {pager.create_time() - 60}").touch()
        clear_leftovers(tmp_path)
        assert pager.communicate(b"alive")[0] == b"alive\n"


def test_a_job_that_starts_after_its_run_was_cleared_away_stops(tmp_path, monkeypatch):
    (jobs := tmp_path / RUNS / "earlier/jobs").mkdir(parents=True)
    monkeypatch.setenv(JOBS, str(jobs))
    clear_leftovers(tmp_path)
    with pytest.raises(SystemExit, match="run that started this job is over"):
        record_job()


@pytest.mark.parametrize(
    ("command", "shown", "hidden"),
    [
        ("echo '2000-01-01 00:00:00,000 WARNING odd' > {log}; touch out", ["odd", "1/1 jobs"], "rule"),
        ("echo '2000-01-01 00:00:00,000 ERROR error: why' > {log}; false", ["error: why", "The run stopped"], "rule"),
        ("exit 7", ["Error in rule only"], "The run stopped"),
    ],
)
def test_the_quiet_console_shows_a_jobs_messages_and_snakemakes_only_if_needed(tmp_path, command, shown, hidden):
    (tmp_path / "Snakefile").write_text(f'rule only:\n    output: "out"\n    log: "log"\n    shell: "{command}"')
    arguments = [*SNAKEMAKE, "--directory", "elsewhere", "--logger", "linkstack"]
    output = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True).stderr
    assert all(text in output for text in shown) and hidden not in output


SLOW_TO_PLAN = """
import time
from snakemake.logging import logger
time.sleep(0.6)
if config:
    logger.info("a notice", extra={"from_linkstack": True})
rule only:
    shell: "sleep 1"
"""


@pytest.mark.parametrize(
    ("options", "next_line"), [([], "0/1"), (["--list-rules"], "only"), (["--config", "says=1"], "a notice")]
)
def test_the_quiet_console_shows_that_it_plans_and_erases_that_for_the_next_line(tmp_path, options, next_line):
    (tmp_path / "Snakefile").write_text(SLOW_TO_PLAN)
    shown, _ = at_a_terminal([*SNAKEMAKE, "--logger", "linkstack", *options], tmp_path)
    before, found, _ = shown.partition(next_line)
    assert found and ERASED in before.rpartition("Planning the jobs")[2] and "Planning the jobs" in before
    assert ERASED in shown.rpartition("Planning the jobs")[2]


def test_a_listing_in_a_pipe_gets_no_line_to_run_into(tmp_path):
    (tmp_path / "Snakefile").write_text(SLOW_TO_PLAN)
    shown, listed = at_a_terminal([*SNAKEMAKE, "--logger", "linkstack", "--list-rules"], tmp_path, is_piped=True)
    assert listed == "only\n" and "Planning" not in shown
