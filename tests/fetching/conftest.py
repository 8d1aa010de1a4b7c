import sys
from types import SimpleNamespace

import pytest

from linkstack import cli
from linkstack.fetching import service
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
def run(server, monkeypatch, capsys):
    """Runs a command in this process, and returns all that it printed."""
    monkeypatch.setattr(cli.gc, "set_threshold", lambda *_: None)

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["linkstack", *arguments])
        try:
            cli.main()
            message = ""
        except SystemExit as stop:
            message = str(stop.code)
        assert bool(message) == fails, message
        return "".join([*capsys.readouterr(), message])

    return run
