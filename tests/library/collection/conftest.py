import shutil

import pytest

from collection_files import AUTHOR, BASE, RECORDS, command, training_command, write_project, write_records


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A project whose collection `earth` has one saved query, which writes list.csv."""
    folder = tmp_path_factory.mktemp("trained")
    write_project(folder)
    command(folder, "import", "base.jsonl", "earth")
    training_command(folder, "suggest", "earth", "--author", AUTHOR, "--save", "me", "--out", "list.csv")
    return folder


@pytest.fixture
def project(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "project")


@pytest.fixture
def earth(run, tmp_path):
    """In the working folder: a collection on the built-in model, and later.jsonl with more works."""
    write_records(tmp_path / "base.jsonl", RECORDS[:BASE])
    write_records(tmp_path / "later.jsonl", RECORDS[BASE:])
    run("import", "base.jsonl", "earth")
    return tmp_path / "earth"
