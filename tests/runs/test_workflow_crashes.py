"""The demo, by the `linkstack` command, in a folder with an awkward name: undisturbed, killed and damaged.

LINKSTACK_KILLS sets at how many random moments a run is killed.
"""

import os
import re
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import numpy as np
import pytest
import yaml

from linkstack import api
from linkstack.data.demo import write_world
from linkstack.workflow.jobs.warm import ADDRESS
from workflow import LINKSTACK, linkstack, outputs_of, warm_server

pytestmark = pytest.mark.slow

CONFIG = {"preset": "fast", "split": {"masks": 2}, "blocks": ["metapath", "spectral"], "stacker": "lightgbm"}
SUBMISSION, CACHE = "submissions/demo/fast_r0.500000.csv", "cached_scores/demo/seed202"


def new_folder(parent):
    linkstack(parent, "init", "我的 run")
    config = parent / "我的 run/config.yaml"
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | CONFIG))
    return config.parent


def jobs(output):
    return re.findall(r"^ +log: .*/logs/(.*)\.log$", output, re.MULTILINE)


def finished_jobs(output):
    names = dict(re.findall(r"^ +log: .*/logs/(.*)\.log\n +jobid: (\d+)$", output, re.MULTILINE))
    return {name for name, number in names.items() if re.search(rf"^Finished jobid: {number} ", output, re.MULTILINE)}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = new_folder(tmp_path_factory.mktemp("undisturbed"))
    started = time.perf_counter()
    output = linkstack(folder, "run", "--verbose")
    return folder, output, time.perf_counter() - started


@pytest.fixture
def finished(undisturbed, tmp_path):
    return shutil.copytree(undisturbed[0], tmp_path / "我的 run")


@pytest.fixture
def warm_jobs(monkeypatch):
    """For a test that neither kills nor caps its runs, whose jobs may then be forks of the tests' own server."""
    monkeypatch.setenv(ADDRESS, warm_server())


def assert_as_undisturbed(folder, undisturbed):
    assert outputs_of(folder) == outputs_of(undisturbed[0])
    assert not list(folder.rglob("*.part"))


def test_with_no_data_the_demo_runs_and_says_so(undisturbed):
    folder, output, _ = undisturbed
    assert "uses a small generated demo graph" in output and f"Submission: {folder / SUBMISSION}" in output
    assert finished_jobs(output) == set(jobs(output)) > {"demo", "predict"}
    assert "exists already" in linkstack(folder, "init", fails=True)


@pytest.mark.parametrize("seed", range(int(os.environ.get("LINKSTACK_KILLS", 4))))
def test_a_killed_run_is_finished_by_the_same_command_and_no_finished_job_is_redone(undisturbed, tmp_path, seed):
    folder, log = new_folder(tmp_path), tmp_path / "killed.log"
    with log.open("w") as file:
        run = subprocess.Popen(
            [*LINKSTACK, "run", "--verbose"], cwd=folder, stdout=file, stderr=file, start_new_session=True
        )
        time.sleep(np.random.default_rng(seed).uniform(0.05, 0.95) * undisturbed[2])
        with suppress(ProcessLookupError):  # with its jobs, or leaving them to live on
            (os.killpg if seed % 2 else os.kill)(run.pid, signal.SIGKILL)
        run.wait()
    if (folder / SUBMISSION).exists():
        assert (folder / SUBMISSION).read_bytes() == (undisturbed[0] / SUBMISSION).read_bytes()
    assert not finished_jobs(log.read_text()) & set(jobs(linkstack(folder, "run", "--verbose")))
    assert_as_undisturbed(folder, undisturbed)


def test_a_failed_write_leaves_no_half_of_a_submission(finished, undisturbed):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    output = linkstack(finished, "run", "-R", "decide", fails=True, preexec_fn=limit_file_size)
    assert "fast_r0.500000.csv cannot be written" in output and "Traceback" not in output
    assert not (finished / SUBMISSION).exists() or (finished / SUBMISSION).stat().st_size > 50_000
    assert set(jobs(linkstack(finished, "recover", "--verbose"))) <= {"decide/0.500000"}
    assert_as_undisturbed(finished, undisturbed)


def test_a_truncated_array_is_refused_and_then_rebuilt_alone(finished, undisturbed, warm_jobs):
    damaged = ["data/links.npy", "fast/columns/mask1/metapath.npy"]
    for name in damaged:
        os.truncate(finished / CACHE / name, 1000)
    logs = {log: log.stat().st_mtime_ns for log in (finished / "cached_scores").rglob("*.log")}
    assert "Rebuilding" not in linkstack(finished, "recover", "--dry-run")
    by_date_alone = "--max-checksum-file-size", "0"  # as Snakemake judges the large files of real data
    assert re.findall(rf"Rebuilding {CACHE}/(.*), which", linkstack(finished, "recover", *by_date_alone)) == damaged
    assert {log.stem for log, date in logs.items() if log.stat().st_mtime_ns != date} == {"read_data", "metapath_val"}
    for name in damaged:
        assert (finished / CACHE / name).read_bytes() == (undisturbed[0] / CACHE / name).read_bytes()

    os.truncate(finished / CACHE / "fast/columns/test/spectral.npy", 1000)
    output = linkstack(finished, "run", "-R", "predict", fails=True)
    assert "spectral.npy is damaged" in output and "linkstack recover" in output and "Traceback" not in output
    assert set(jobs(linkstack(finished, "recover", "--verbose"))) <= {
        "predict",
        "estimate",
        "metrics",
        "decide/0.500000",
        "decide/auto",
    }
    assert_as_undisturbed(finished, undisturbed)


def test_bad_input_stops_the_first_job(tmp_path):
    folder = new_folder(tmp_path)
    for name in ("train", "test"):
        (folder / f"data_and_docs/bipartite_{name}_ann.txt").write_text("0 1\n2 x\n")
    output = linkstack(folder, "run", "--verbose", fails=True)
    assert "bipartite_train_ann.txt, line 2: the paper must be" in output and "Traceback" not in output
    assert jobs(output) == ["read_data"]


def test_a_folder_with_braces_is_read_and_a_doubt_about_its_files_is_repeated_at_the_end(world, tmp_path, warm_jobs):
    folder, data = new_folder(tmp_path), tmp_path / "{lab}/links"
    write_world(world._replace(test=np.vstack([[0, 1], world.test])), data)
    command = "run", "--config", f"data={data}", "folds.count=2"
    last_lines = linkstack(folder, *command).partition(" jobs ")[2]
    assert "line 1 is read as the pair 0, 1" in last_lines and "files.test.header" in last_lines
    assert "0, 1" not in linkstack(folder, *command, "files.test.header=true")
    assert len((folder / "submissions/links/fast_r0.500000.csv").read_text().splitlines()) == 1 + len(world.test)


def test_a_users_own_default_profile_keeps_the_rerun_triggers(finished):
    (finished / "profiles/default").mkdir()
    (finished / "profiles/default/config.yaml").write_text("keep-going: true\n")
    for path in filter(os.path.isfile, [*finished.glob("cached_scores/**/*"), *finished.glob("submissions/**/*")]):
        os.utime(path, (0, 0))  # older than the scripts, as after a fresh checkout
    assert not jobs(linkstack(finished, "run", "--dry-run"))
    assert "out_of_fold/lightgbm" in jobs(linkstack(finished, "run", "--dry-run", "--config", "folds.count=2"))


def test_a_file_past_the_size_limit_is_refused_under_a_memory_cap(tmp_path):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))

    folder = new_folder(tmp_path)
    with (folder / "data_and_docs/bipartite_train_ann.txt").open("wb") as file:
        file.truncate(1_100_000_000)  # a hole, which takes no disk
    output = linkstack(folder, "run", "model", "--cores", "1", fails=True, preexec_fn=cap_memory)
    assert "a table may hold up to 1 GB" in output and "Traceback" not in output


def test_a_further_config_file_is_laid_over_the_projects(tmp_path):
    folder = new_folder(tmp_path)
    (folder / "more.yaml").write_text("ratios: [0.4]\n")
    assert "fast_r0.400000.csv" in linkstack(folder, "run", "--dry-run", "--configfile", "more.yaml")


def test_the_api_takes_whole_numbers_in_any_spelling_and_no_others(undisturbed):
    run = api.load("demo", "fast", folder=undisturbed[0])
    assert len(set(run.score([(1, 7), ("1", 7.0), (np.int32(1), "7")]))) == 1
    for author in (1.7, 10**30, None, "me"):
        with pytest.raises(api.InputError, match="whole numbers"):
            run.score([(author, 7)])


def test_a_broken_config_is_refused_by_line_and_one_of_comments_is_fine(tmp_path):
    (tmp_path / "config.yaml").write_text("preset: fast\nsplit:\n\tmasks: 2\n")
    assert '"config.yaml", line 3' in linkstack(tmp_path, "run", fails=True)
    (tmp_path / "config.yaml").write_text("# preset: fast\n")
    assert "full_r0.500000.csv" in linkstack(tmp_path, "run", "--dry-run")
