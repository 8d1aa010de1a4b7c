"""All that linkstack asks of Snakemake beyond its public interfaces, and its logger plugin, against the real thing."""

import fcntl
import socket
import subprocess
import sys

import psutil
import pytest

from linkstack.common.report.timings import cost_by_rule
from linkstack.workflow.jobs.runs import RUNS, ThisRun, clear_leftovers

SLEEPER = """
rule sleep:
    output: "out"
    script: "sleep.py"
"""
LOOKING_INSIDE = """
rule hold:
    output: "out"
    log: "logs/hold.log"
    benchmark: "logs/hold.tsv"
    shell: "{sys.executable} -c 'import time; held = bytearray(b\\"x\\") * 300_000_000; time.sleep(2)'; touch out"
onstart:
    print(workflow.is_main_process, workflow.local_exec, workflow.non_local_exec, workflow.output_settings.dryrun)
    print(workflow.resource_settings.cores, [(job.rule.name, *job.log) for job in workflow.dag.jobs])
    print(type(workflow.scheduler.job_rate_limiter).__name__)
    workflow.scheduler.job_rate_limiter = None
onsuccess:
    import threading
    print(sum(type(thread) is threading.Timer for thread in threading.enumerate()))
"""
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--cores", "1"]


def test_the_workflow_object_says_what_we_read_and_the_limiter_can_be_taken_out(tmp_path):
    (tmp_path / "Snakefile").write_text(f"import sys\n{LOOKING_INSIDE}")
    lines = subprocess.check_output(SNAKEMAKE, cwd=tmp_path, text=True).splitlines()
    assert lines == ["True True False False", "1 [('hold', 'logs/hold.log')]", "JobRateLimiter", "0"]
    cost = cost_by_rule([tmp_path / "logs"]).loc["hold"]
    assert cost["seconds"] >= 2 and 300 < cost["peak_mb"] < 400


@pytest.mark.parametrize(
    ("mark", "alive", "unlocked"),
    [("{}\n", False, True), ("{}\n", True, False), ("other-{}\n", False, False), ("{}\nand others\n", False, False)],
)
def test_only_a_run_that_is_certainly_dead_loses_its_lock_and_its_jobs(tmp_path, monkeypatch, mark, alive, unlocked):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Snakefile").write_text(SLEEPER)
    (tmp_path / "sleep.py").write_text("import os, time\nprint(os.getpid(), flush=True)\ntime.sleep(99)")
    with subprocess.Popen(SNAKEMAKE, stdout=subprocess.PIPE) as run:
        job = psutil.Process(int(run.stdout.readline()))
        run.kill()
    (tmp_path / "sleep.py").write_text("open('out', 'w')")
    RUNS.mkdir()
    with (RUNS / "earlier").open("w", buffering=1) as earlier:
        earlier.write(mark.format(socket.gethostname()))
        if alive:
            fcntl.flock(earlier, fcntl.LOCK_EX)
        ThisRun()
    assert (job.is_running() and job.status() != psutil.STATUS_ZOMBIE) != unlocked
    clear_leftovers(tmp_path)
    assert (subprocess.run([*SNAKEMAKE, "--rerun-incomplete"]).returncode == 0) == unlocked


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
