"""A job that is forked from the warm process behaves as one that a shell starts."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from linkstack.workflow.jobs import hand_over
from workflow import warm_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs start cold elsewhere")
RULE = "snakemake = type('Rule', (), {'input': [], 'output': []})\n"


def start(folder, source, address=None):
    (folder / "job.py").write_text(RULE + source)
    command = [sys.executable, hand_over.__file__, address or warm_server(), "job.py"]
    environment = os.environ | {"PYTHONPATH": "", "MARK": "mine"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes)


@pytest.mark.parametrize("address", [None, "no-such-socket", "too-long" * 20])
def test_a_job_has_its_folder_and_environment_and_starts_cold_if_no_server_is_ready(tmp_path, address):
    source = "import atexit, json, os, sys\n"
    source += "atexit.register(print, json.dumps([os.getcwd(), os.environ['MARK'], 'torch' in sys.modules]))"
    job = start(tmp_path, source, address)
    assert json.loads(job.communicate()[0]) == [str(tmp_path), "mine", address is None] and job.returncode == 0


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        ("raise SystemExit(3)", 3, ""),
        ("raise SystemExit('why')", 1, "why"),
        ("1 / 0", 1, "ZeroDivisionError"),
        ("import os; os.kill(os.getpid(), 9)", 137, "SIGKILL"),
    ],
)
def test_a_failure_reaches_the_command(tmp_path, source, status, message):
    job = start(tmp_path, source)
    assert message in job.communicate()[1] and job.returncode == status


def test_a_job_ends_with_its_command(tmp_path):
    with start(tmp_path, "import os, time\nprint(os.getpid(), flush=True)\ntime.sleep(99)") as job:
        worker = psutil.Process(int(job.stdout.readline()))
        job.send_signal(signal.SIGKILL)
        assert not psutil.wait_procs([worker], timeout=10)[1]


def test_a_job_gets_the_threads_that_it_asks_for(tmp_path):
    source = "import numba, threadpoolctl, torch\nfrom linkstack.workflow.jobs.job import limit_threads\n"
    source += "limit_threads(2)\n"
    source += "print({torch.get_num_threads(), *(p['num_threads'] for p in threadpoolctl.threadpool_info())})"
    assert start(tmp_path, source).communicate()[0] == "{2}\n"
