import logging
import os
import shutil
import sys
import tempfile

# Test processes run side by side, and OpenMP threads that spin while they wait would starve each other.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# No test may reach the real OpenAlex, or see a developer's key. Nothing listens on this port.
os.environ.update(OPENALEX_URL="http://127.0.0.1:9", OPENALEX_API_KEY="")
# Nor may one use the developer's own key for signatures.
os.environ["XDG_STATE_HOME"] = tempfile.mkdtemp()

import numpy as np
import pytest

from helpers import make_graph
from linkstack import cli
from linkstack.data.demo import Size, generate


def pytest_collection_modifyitems(items):
    """The files with whole runs go first, so that no process is left waiting for one at the end."""
    items.sort(key=lambda item: "runs" not in item.path.parts[-2:] and not item.path.name.startswith("test_workflow"))


def pytest_unconfigure():
    shutil.rmtree(os.environ["XDG_STATE_HOME"], ignore_errors=True)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, from an empty folder, and returns all that it printed."""
    monkeypatch.setattr(cli.gc, "set_threshold", lambda *_: None)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["linkstack", *map(str, arguments)])
        monkeypatch.setattr(logging.getLogger("linkstack"), "handlers", [])
        try:
            cli.main()
            message = ""
        except SystemExit as stop:
            message = str(stop.code)
        assert bool(message) == fails, message
        return "".join([*capsys.readouterr(), message])

    return run


@pytest.fixture
def small():
    """12 authors and 20 papers with repeats, a self-citation, isolated nodes and an all-zero vector."""
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((21, 5)).astype(np.float32)
    vectors[[3, 20]] = 0
    citations = np.vstack([rng.integers(18, size=(40, 2)), [[2, 2], [4, 5], [4, 5], [5, 4]]])
    return make_graph(12, 20, rng.integers([10, 17], size=(70, 2)), rng.integers(9, size=(10, 2)), citations, vectors)


@pytest.fixture(scope="session")
def world():
    return generate(
        Size(authors=120, papers=900, train_rows=5000, test_rows=2000, citations=3500, coauthors=250, dim=16)
    )
