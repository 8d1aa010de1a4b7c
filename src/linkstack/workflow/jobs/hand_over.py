"""Stands in for Python at the start of a job, and hands the job to `warm.py`: hand_over.py SOCKET SCRIPT

If that is not ready, or the command is anything but one script, a plain Python takes over.
"""

import json
import os
import signal
import socket
import sys


def main(address: str, *arguments: str) -> int:
    """The job's exit status, as a shell would give it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with socket.socket(socket.AF_UNIX) as server:
        if len(arguments) != 1 or not os.path.exists(address) or server.connect_ex(address):  # noqa: PTH110
            os.execv(sys.executable, [sys.executable, *arguments])
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(json.dumps([arguments[0], os.getcwd(), dict(os.environ)]).encode() + b"\n")  # noqa: PTH109
        status = int(server.recv(16) or 1)
    if status < 0:
        print(f"error: the job was ended by {signal.Signals(-status).name}", file=sys.stderr)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
