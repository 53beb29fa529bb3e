"""The dashboard for a team, on a WSGI server behind the institution's sign-in proxy."""

import os
from pathlib import Path
from wsgiref.types import WSGIApplication

from forewarn.dashboard.access import ProxyGate
from forewarn.errors import InputError
from forewarn.threads import use_one_thread

SHORTEST_SECRET = 32


def behind_proxy() -> WSGIApplication:
    """Serves FOREWARN_STUDY to the requests that carry FOREWARN_PROXY_SECRET."""
    study, secret = os.environ.get("FOREWARN_STUDY"), os.environ.get("FOREWARN_PROXY_SECRET", "")
    if not study:
        raise InputError("Set FOREWARN_STUDY to the study's folder.")
    if len(secret) < SHORTEST_SECRET:
        raise InputError(
            f"Set FOREWARN_PROXY_SECRET to {SHORTEST_SECRET} or more random characters, and give "
            "the proxy the same."
        )
    use_one_thread()
    from forewarn.dashboard.app import create_app

    return ProxyGate(create_app(Path(study)).server, secret)
