"""A Prefect server for the length of one run, which keeps its records inside the study."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from forewarn.flows.child import end_child, follow_parent, start_child
from forewarn.study import paths


@contextmanager
def prefect_server(root: Path) -> Iterator[None]:
    """Points this process at a new server, unless PREFECT_API_URL names one.

    Enter it before Prefect is imported, which is when Prefect reads its settings.
    """
    if os.environ.get("PREFECT_API_URL"):
        yield
        return
    home = root / paths.PREFECT_HOME
    home.mkdir(parents=True, exist_ok=True)
    # By default any local user, or any page open in a browser, could use the server.
    password = f"forewarn:{secrets.token_urlsafe()}"
    os.environ.update(
        PREFECT_HOME=str(home),
        PREFECT_API_AUTH_STRING=password,
        PREFECT_SERVER_API_AUTH_STRING=password,
        no_proxy=f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}",
    )
    child = start_child("forewarn.flows.server")
    try:
        assert child.stdout
        os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{int(child.stdout.readline())}/api"
        try:
            yield
        finally:
            _flush()
    finally:
        end_child(child)


def _flush() -> None:
    """Sends the last logs and events while there is still a server to take them."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)


def serve() -> None:
    # Requests queue on the socket while the server starts, so the parent need not wait for it.
    listener = socket.create_server(("127.0.0.1", 0))
    follow_parent(lambda _: None)(listener.getsockname()[1])
    os.environ.update(PREFECT_UI_ENABLED="false", PREFECT_API_BLOCKS_REGISTER_ON_START="false")

    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=True, final=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])


if __name__ == "__main__":
    serve()
