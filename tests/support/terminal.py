"""Run a command as a person does, at a terminal."""

import os
import subprocess
from contextlib import suppress

ERASED = "\x1b[2K"  # the cursor's line


def at_a_terminal(command, folder=None, is_piped=False):
    """All that the terminal got, and the standard output if that is piped elsewhere."""
    screen, terminal = os.openpty()
    streams = {"stdout": subprocess.PIPE if is_piped else terminal, "stderr": terminal}
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
    with subprocess.Popen(command, cwd=folder, env=environment, **streams) as run, os.fdopen(screen, "rb", 0) as stream:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # which is how a terminal ends
            while more := stream.read(4096):
                shown += more
        return shown.decode(), run.stdout.read().decode() if is_piped else None
