from types import SimpleNamespace

import pytest

from linkstack.library.fetching import service
from stand_in import StandIn


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Its `pauses` are those that the client would have made."""
    with StandIn() as server:
        server.pauses = []
        monkeypatch.setenv("OPENALEX_URL", server.url)
        monkeypatch.setattr(service, "time", SimpleNamespace(sleep=server.pauses.append, monotonic=lambda: 0))
        monkeypatch.chdir(tmp_path)
        yield server
        server.shutdown()


@pytest.fixture
def run(server, run):
    return run
