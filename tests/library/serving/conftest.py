import shutil

import pytest

from browser import chromium
from collection_files import write_records
from linkstack import api
from linkstack.cli.importing import import_works
from served import BASE, RECORDS, serving


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    write_records(folder / "base.jsonl", RECORDS[:BASE])
    write_records(folder / "later.jsonl", RECORDS[BASE:])
    import_works([folder / "base.jsonl"], folder / "earth")
    api.open_collection(folder / "earth")
    return folder


@pytest.fixture
def project(imported, tmp_path):
    return shutil.copytree(imported, tmp_path / "project")


@pytest.fixture
def server(project):
    with serving(project) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
