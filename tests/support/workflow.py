"""Drive the real workflow, from a copy of the project that a test may edit."""

import atexit
import copy
import os
import re
import shlex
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
from linkstack.workflow.jobs import hand_over
from linkstack.workflow.jobs.warm import ADDRESS, THREADS

ROOT = Path(__file__).parents[2]
LINKSTACK = [sys.executable, "-m", "linkstack"]
# By default a network takes 50 steps in an epoch, however small its table, which is half of a small run's time.
FEW_STEPS = {"neural": {"min_batches": 15}, "ranker": {"min_batches": 15, "final_networks": 1}}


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


def output_of(command, folder, fails=False, **options):
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout


def linkstack(folder, *arguments, **options):
    """The command's output. Its jobs start as a user's do, with all the threads that they ask for."""
    return output_of([*LINKSTACK, *arguments], folder, **options)


def forked(module, folder, *arguments, fails=False):
    """The output of `python -m module`. It and its jobs are forks of the warm server, and so import nothing."""
    words = shlex.join(["-m", module, *map(str, arguments)])
    command = [sys.executable, "-I", "-S", hand_over.__file__, warm_server(), words]
    return output_of(command, folder, fails, env=os.environ | {ADDRESS: warm_server()})


def outputs_of(folder):
    """The checksum of each cached file and result, but for those that hold a job's time, or that a dry run writes."""
    files = (path for top in ("cached_scores", "submissions") for path in (folder / top).rglob("*.*"))
    timed = re.compile(r"/logs/|_report\.html|online_metrics|seconds|holdouts\.json")
    return {str(path.relative_to(folder)): checksum(path) for path in files if not timed.search(path.as_posix())}


def jobs_in(output):
    return set(re.findall(r"^ +log: .*/logs/(.*)\.log$", output, re.MULTILINE))


class Workflow:
    def __init__(self, folder, world, config):
        self.project, self.data, self.run_folder = folder / "project", folder / "tiny", folder / "run"
        for part in ("rules", "scripts", "envs", "profiles"):
            shutil.copytree(ROOT / part, self.project / part)
        for part in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / part, self.project)
        if world:
            write_world(world, self.data)
        self.config = {"data": str(self.data), **config}

    @classmethod
    def on_demo(cls, folder, **config):
        return cls(folder, None, {"data": "data_and_docs", **config})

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

    def options(self, **changes):
        config = self.project / "test.yaml"
        config.write_text(yaml.safe_dump(overlay(self.config, changes)))
        return "--configfile", config, "-d", self.run_folder, "-c2"

    def run(self, *arguments, fails=False, **changes):
        """Snakemake's output."""
        return forked("snakemake", self.project, *self.options(**changes), *arguments, fails=fails)

    def assert_repeatable(self, folder, *targets):
        again = self.copied_to(folder)
        again.run(*targets, "--forceall")
        assert outputs_of(again.run_folder) == outputs_of(self.run_folder) != {}

    def pending(self, *arguments, **changes):
        """The jobs that a run would start, named as their logs are."""
        return jobs_in(self.run("--dry-run", *arguments, **changes))

    def pending_after_editing(self, module, *arguments):
        """The same once a file of the package has one more line. A fresh Python plans the run, from an edited copy."""
        with tempfile.TemporaryDirectory() as sources:
            shutil.copytree(ROOT / "src", sources, dirs_exist_ok=True)
            edited = Path(sources, "linkstack", module)
            edited.write_bytes(edited.read_bytes() + b"EDITED = True\n")
            command = [sys.executable, "-m", "snakemake", *self.options(), "--dry-run", *arguments]
            return jobs_in(output_of(command, self.project, env=os.environ | {"PYTHONPATH": sources}))
