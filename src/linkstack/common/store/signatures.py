"""Tell what this user's own commands stored in a collection from what someone else may have put there."""

import hmac
import json
import os
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile


def signature(*parts: object) -> str:
    """Only this user can make it, or learn from it what was signed."""
    state = Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"))  # noqa: PTH111
    message = json.dumps(parts, sort_keys=True, default=str).encode()
    return hmac.digest(_key(state / "linkstack/key"), message, "sha256").hex()[:32]


@cache
def _key(path: Path) -> bytes:
    """It is made at first need. Where it cannot be kept, no later command knows this one's signatures."""
    key = secrets.token_bytes(32)
    with suppress(OSError):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=path.parent, buffering=0) as new, suppress(FileExistsError):
                new.write(key)
                os.link(new.name, path)  # of two first commands, one wins, and neither sees half a key
        return path.read_bytes()
    return key
