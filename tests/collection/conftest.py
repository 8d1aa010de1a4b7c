import shutil

import pytest

from collection_files import AUTHOR, command, write_project


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A project whose collection `earth` has answered one question, into list.csv."""
    folder = tmp_path_factory.mktemp("trained")
    write_project(folder)
    command(folder, "import", "base.jsonl", "earth")
    command(folder, "suggest", "earth", "--author", AUTHOR, "--out", "list.csv")
    return folder


@pytest.fixture
def project(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "project")
