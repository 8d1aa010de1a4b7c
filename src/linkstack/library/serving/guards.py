"""Who may ask the server, and what a browser may do with its answers."""

import secrets

from flask import Flask, Response, abort, request

LARGEST_REQUEST = 20 * 10**6  # bytes. A library of 10,000 entries with abstracts has about that
WHEN_SERVED = "connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
HOSTS = "127.0.0.1", "localhost"
NO_TOKEN = (
    "This address lacks the server's token, which is new at each start. Open the one that `linkstack serve` printed."
)


def guard(app: Flask, token: str, policy: str) -> None:
    """The token is in each address and never in a cookie, which a browser would also send to other local servers."""
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST, MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST)

    @app.before_request
    def refuse_strangers() -> None:
        host = request.headers.get("Host", "")
        name, _, port = host.partition(":")  # any port, so that an SSH tunnel works
        if name not in HOSTS or not (port or "80").isdigit():  # as after a site has pointed its own name at loopback
            abort(403, "This server answers only to 127.0.0.1 and localhost.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "This server answers no other site.")
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, NO_TOKEN)

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(
            {
                "Content-Security-Policy": f"{policy}; {WHEN_SERVED}",
                "Cross-Origin-Resource-Policy": "same-origin",
                "Cross-Origin-Opener-Policy": "same-origin",
                "Referrer-Policy": "same-origin",
                "X-Content-Type-Options": "nosniff",
                "Cache-Control": "no-store",
            }
        )
        return response
