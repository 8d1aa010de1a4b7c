"""Drive the real workflow, from a copy of the project that a test may edit."""

import atexit
import copy
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import yaml

from linkstack.common.settings import overlay
from linkstack.common.store.files import checksum
from linkstack.data.demo import write_world
from linkstack.workflow.jobs.warm import ADDRESS, THREADS

ROOT = Path(__file__).parents[2]
LINKSTACK = [sys.executable, "-m", "linkstack"]


@cache
def warm_server():
    """Its socket. The crash tests and the wheel's test do without it, and start their jobs as a user's run does."""
    address = f"{tempfile.mkdtemp()}/socket"
    command = [sys.executable, ROOT / "tests/support/warm_server.py", address]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | dict.fromkeys(THREADS, "1"))
    atexit.register(shutil.rmtree, Path(address).parent)
    atexit.register(server.kill)
    while not Path(address).exists():
        assert server.poll() is None
        time.sleep(0.1)
    return address


@contextmanager
def replaced(path, content):
    before, dates = path.read_bytes(), path.stat()
    try:
        path.write_bytes(content)
        os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))
        yield
    finally:
        path.write_bytes(before)
        os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))


def linkstack(folder, *arguments, fails=False, **options):
    """The command's output. Its jobs start as a user's do, with all the threads that they ask for."""
    command = [*LINKSTACK, *arguments]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout


def outputs_of(folder):
    """The checksum of each cached file and result, but for those that hold a job's time, or that a dry run writes."""
    files = (path for top in ("cached_scores", "submissions") for path in (folder / top).rglob("*.*"))
    timed = re.compile(r"/logs/|_report\.html|online_metrics|seconds|holdouts\.json")
    return {str(path.relative_to(folder)): checksum(path) for path in files if not timed.search(path.as_posix())}


class Workflow:
    def __init__(self, folder, world, config, own_sources=False):
        """Unless a test edits them, the sources are shared, and so are the kernels that numba has compiled."""
        self.project, self.data, self.run_folder = folder / "project", folder / "tiny", folder / "run"
        for part in ("rules", "scripts", "envs", "profiles"):
            shutil.copytree(ROOT / part, self.project / part)
        (shutil.copytree if own_sources else os.symlink)(ROOT / "src", self.project / "src")
        for part in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / part, self.project)
        if world:
            write_world(world, self.data)
        self.config = {"data": str(self.data), **config}

    @classmethod
    def on_demo(cls, folder, own_sources=False, **config):
        return cls(folder, None, {"data": "data_and_docs", **config}, own_sources)

    def copied_to(self, folder):
        """The same project and data, with a run folder of its own."""
        other = copy.copy(self)
        other.run_folder = shutil.copytree(self.run_folder, folder / "run")
        return other

    @property
    def cache(self):
        return self.run_folder / "cached_scores/tiny/seed202"

    @property
    def results(self):
        return self.run_folder / "submissions" / ("tiny" if self.config["data"] == str(self.data) else "demo")

    def run(self, *arguments, fails=False, **changes):
        """Snakemake's output."""
        config = self.project / "test.yaml"
        config.write_text(yaml.safe_dump(overlay(self.config, changes)))
        command = [sys.executable, "-m", "snakemake", "--configfile", config, "-d", self.run_folder, "-c2", *arguments]
        environment = os.environ | {"PYTHONPATH": f"{self.project}/src", ADDRESS: warm_server()}
        done = subprocess.run(
            command, cwd=self.project, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert bool(done.returncode) == fails, done.stdout
        return done.stdout

    def assert_repeatable(self, folder, *targets):
        again = self.copied_to(folder)
        again.run(*targets, "--forceall")
        assert outputs_of(again.run_folder) == outputs_of(self.run_folder) != {}

    def pending(self, *arguments, **changes):
        """The jobs that a run would start, named as their logs are."""
        return set(
            re.findall(r"^ +log: .*/logs/(.*)\.log$", self.run("--dry-run", *arguments, **changes), re.MULTILINE)
        )
