"""Python runs this as it starts. If it was started for a job's script, the job is handed to `server.py`."""

import json
import os
import socket
import sys
from pathlib import Path

if ".snakemake/scripts/" in sys.orig_argv[-1]:
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ["WARM_SERVER"])
        socket.send_fds(server, [b"."], [1, 2])
        server.sendall(json.dumps([sys.orig_argv[-1], str(Path.cwd()), dict(os.environ)]).encode() + b"\n")
        os._exit(0 if server.recv(4) == b"done" else 1)
