"""A Prefect server on loopback, which keeps its records inside the study."""

import os
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from forewarn.errors import InputError, StageError, UnreachableError
from forewarn.flows.child import end_child, follow_parent, start_child
from forewarn.flows.database import create_database
from forewarn.study import paths

Purpose = Literal["run", "ui", "schedule"]
"""A run needs no UI, and only a schedule needs the services that fire it."""


@contextmanager
def prefect_server(root: Path, purpose: Purpose = "run", port: int = 0) -> Iterator[bool]:
    """Points this process at a new server and yields True, unless PREFECT_API_URL names one.

    Enter it before Prefect is imported, which is when Prefect reads its settings.
    """
    if os.environ.get("PREFECT_API_URL"):
        yield False
        return
    home = root / paths.PREFECT_HOME
    home.mkdir(parents=True, exist_ok=True)
    login = os.environ.get("PREFECT_SERVER_API_AUTH_STRING") or _login(root)
    os.environ.update(
        PREFECT_HOME=str(home),
        PREFECT_API_AUTH_STRING=login,
        PREFECT_SERVER_API_AUTH_STRING=login,
        no_proxy=f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}",
    )
    with (home / f"{purpose}.log").open("wb") as log:
        child = start_child("forewarn.flows.server", purpose, str(port), log=log)
    try:
        assert child.stdout
        if not (bound := child.stdout.readline().strip()):
            raise InputError(f"Port {port} is in use or not allowed. Name another with --port.")
        os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{bound}/api"
        try:
            yield True
        except UnreachableError:
            if child.poll() is None:
                raise
            raise StageError(f"The study's Prefect server stopped. {log.name} says why.") from None
        finally:
            _flush()
    finally:
        end_child(child)


def await_server() -> str:
    """The address of the server's UI, once the server answers."""
    import httpx
    from prefect import get_client

    address = os.environ["PREFECT_API_URL"]
    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except httpx.HTTPError:
        raise UnreachableError(
            f"The Prefect server at {address} does not answer, or refuses the login. Check "
            "PREFECT_API_URL and PREFECT_API_AUTH_STRING, or unset them to use the study's own."
        ) from None
    return address.removesuffix("/").removesuffix("/api")


def _login(root: Path) -> str:
    """Without one, any local user or any page open in a browser could make the server run code."""
    file = root / paths.PREFECT_LOGIN
    if not file.exists() or not file.stat().st_size:
        file.touch(mode=0o600)
        file.write_text(f"forewarn:{secrets.token_urlsafe(18)}")
    return file.read_text().strip()


def _flush() -> None:
    """Sends the last logs and events while there is still a server to take them."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)


def serve(purpose: str, port: int) -> None:
    # Requests queue on the socket while the server starts, so the parent need not wait for it.
    listener = socket.create_server(("127.0.0.1", port))
    port = listener.getsockname()[1]
    follow_parent(lambda _: None)(str(port))
    watched = str(purpose != "run").lower()
    os.environ.update(
        PREFECT_UI_ENABLED=watched,
        PREFECT_API_BLOCKS_REGISTER_ON_START=watched,
        # Or a run's server notes the block types as registered, and no later one registers them.
        PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION=watched,
        PREFECT_SERVER_CORS_ALLOWED_ORIGINS=f"http://127.0.0.1:{port}",
        PREFECT_SERVER_UI_API_URL="/api",
        PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(Path(os.environ["PREFECT_HOME"]) / "ui"),
    )

    create_database(Path(os.environ["PREFECT_HOME"]))

    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=purpose == "run", webserver_only=purpose == "ui", final=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
