"""What stands between a command and its jobs: arguments, profiles, awkward folders, and runs that died."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from snakemake.cli import parse_config

from linkstack import api
from linkstack.common.errors import InputError
from linkstack.common.machine import find_room_for_caches, one_openmp_prefix
from linkstack.common.store.arrays import Stored
from linkstack.online import api as online
from linkstack.recommend.recommender import Recommender
from linkstack.workflow.launch import _with_nested_keys


def test_dotted_keys_reach_their_sections():
    given = ["recommend.k=7", "recommend.exclude=a, b: c.csv", "files.train.columns=[x, y]", "seed=3"]
    flag, *words = _with_nested_keys(["--config", *given])
    assert flag == "--config" and parse_config(words) == {
        "recommend": {"k": "7", "exclude": "a, b: c.csv"},
        "files": {"train": {"columns": ["x", "y"]}},
        "seed": 3,
    }
    assert list(_with_nested_keys(["--set-threads", "a.b=2"])) == ["--set-threads", "a.b=2"]
    with pytest.raises(InputError, match=r"as recommend\.k=7"):
        list(_with_nested_keys(["--config", "k=7"]))


def test_on_macos_a_jobs_shell_points_every_library_to_torchs_openmp(tmp_path, monkeypatch):
    libraries = tmp_path / "Jo's $HOME/torch/lib"
    libraries.mkdir(parents=True)
    monkeypatch.setattr("linkstack.common.machine.find_spec", lambda name: SimpleNamespace(origin=libraries))
    monkeypatch.setattr("linkstack.common.machine.sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setenv("DYLD_LIBRARY_PATH", "/own")
    assert one_openmp_prefix() == ""  # conda-forge's torch brings none
    (libraries / "libomp.dylib").touch()
    command = f'{one_openmp_prefix()} echo "$DYLD_LIBRARY_PATH"'
    assert subprocess.check_output(command, shell=True, env={}, text=True) == f"{libraries}:/own\n"


def test_caches_go_to_the_working_folder_if_the_home_folder_cannot_hold_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path)})
    find_room_for_caches()
    assert "XDG_CACHE_HOME" not in os.environ
    os.environ["HOME"] = os.devnull
    find_room_for_caches()
    assert Path(os.environ["XDG_CACHE_HOME"]) == tmp_path / ".snakemake/cache"


@pytest.mark.parametrize("text", ['{"format": 2, "col', "[]", '{"format": 2}'])
def test_a_damaged_record_points_to_recover(tmp_path, text):
    (tmp_path / "cached_scores").mkdir()
    (tmp_path / "cached_scores/links.json").write_text(text)
    with pytest.raises(InputError, match=r"links\.json.*linkstack recover"):
        Stored(tmp_path / "cached_scores/links.npy")


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.load(None),
        lambda: api.load("demo", folder=3),
        lambda: api._as_pairs(7),
        lambda: Recommender(None).suggest(k="5"),
        lambda: api.open_collection(7),
        lambda: online.load(None),
        lambda: online.OnlineModel(None, None).save(4),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(call):
    with pytest.raises(InputError, match=r"`\w+` must be .*, not \w+"):
        call()
