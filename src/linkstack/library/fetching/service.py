"""Requests to OpenAlex's API, within its limits. The key leaves this module only as a request's header."""

import os
import time
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import requests

from linkstack.common.errors import InputError
from linkstack.library.cleaning import one_line

USUAL_URL = "https://api.openalex.org"
LONGEST_URL = 4000  # bytes. The service takes 4,094
ATTEMPTS, FIRST_PAUSE, LONGEST_PAUSE, TIMEOUT = 6, 0.5, 120, 60  # all but the first are seconds
PASSING = (429, 500, 502, 503, 504)
LOOPBACK = ("127.0.0.1", "::1", "localhost")
WITHOUT_A_KEY = (
    "Without a key, everyone at your IP address shares them. "
    "A free key in OPENALEX_API_KEY gives you ten times as many of your own"
)


class StoppedError(InputError):
    """The service cannot go on now, but the same command will go on later."""


class Service:
    """The service that OPENALEX_URL names, with the key in OPENALEX_API_KEY."""

    def __init__(self) -> None:
        given, self._key = os.environ.get("OPENALEX_URL") or USUAL_URL, os.environ.get("OPENALEX_API_KEY", "").strip()
        parts = urlsplit(given.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or "@" in parts.netloc:
            raise InputError(f"OPENALEX_URL must be a plain address, such as {USUAL_URL}")
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("OPENALEX_API_KEY holds characters that no key has. Copy it again.")
        if self._key and parts.scheme == "http" and parts.hostname not in LOOPBACK:
            raise InputError("OPENALEX_URL must start with https, or anyone on the way could read your key")
        self.url, self.host, self.has_key = given.strip().rstrip("/"), parts.hostname, bool(self._key)
        self.spent, self.remaining, self._last = 0, "", 0.0
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"linkstack/{version('linkstack')}"
        self._session.auth = self._with_key  # requests drops it at a redirect to another host

    def address(self, path: str, parameters: Mapping[str, Any]) -> str:
        """The whole URL."""
        return f"{self.url}{quote(path, safe='/:')}?{urlencode(parameters, safe=':/,')}"

    def get(self, path: str, parameters: Mapping[str, Any]) -> dict[str, Any] | None:
        """The reply, or None if there is no such record."""
        # urllib3's retries never see a reply's body, which tells a spent budget, a paid feature and cut-off JSON.
        for attempt in range(ATTEMPTS):
            reply, body = self._ask(self.address(path, parameters))
            if reply is not None and reply.ok and body is not None:
                is_search = any(name.startswith("search") for name in parameters)
                self.spent += 0 if path.count("/") > 1 else 10 if is_search else 1
                return body
            if reply is not None and reply.status_code == 404 and path.count("/") > 1:
                return None
            fault, pause = self._passing_fault(reply, body or {})
            if pause > LONGEST_PAUSE or attempt == ATTEMPTS - 1:
                break
            time.sleep(max(pause, FIRST_PAUSE * 2**attempt))
        raise StoppedError(f"{self.host} {fault}")

    def _ask(self, url: str) -> tuple[requests.Response | None, dict[str, Any] | None]:
        time.sleep(max(0, self._last + (0.04 if self._key else 0.11) - time.monotonic()))  # its limit on the rate
        self._last = time.monotonic()
        try:
            reply = self._session.get(url, timeout=TIMEOUT)
        except requests.RequestException:
            return None, None
        left = reply.headers.get("X-RateLimit-Remaining", "")
        self.remaining = left if left.isdecimal() else self.remaining
        try:
            return reply, body if isinstance(body := reply.json(), dict) else None
        except ValueError:
            return reply, None

    def _passing_fault(self, reply: requests.Response | None, body: Mapping[str, Any]) -> tuple[str, float]:
        """What went wrong, and how long the service asks to wait. A fault that will not pass raises an error."""
        if reply is None:
            return "cannot be reached", 0
        if reply.ok:
            return "sends something that is not OpenAlex's JSON, as a network's login page would", 0
        status, error, message = reply.status_code, str(body.get("error", "")), str(body.get("message", ""))
        if status == 429 and message.startswith("Insufficient budget"):
            spent = f"the day's credits at {self.host} are spent, until midnight UTC"
            raise StoppedError(spent if self._key else f"{spent}. {WITHOUT_A_KEY}")
        said = f"{error} {message}".replace(self._key, "KEY") if self._key else f"{error} {message}"
        said = f"answered {status} {one_line(said)[:300]}".strip().rstrip(".")
        if status not in PASSING or error == "Plan upgrade required":
            raise InputError(f"{self.host} {said}." + (" Check OPENALEX_API_KEY." if status in (401, 403) else ""))
        wait = reply.headers.get("Retry-After", "")
        return said, float(wait) if wait.isdecimal() else 0

    def _with_key(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request
