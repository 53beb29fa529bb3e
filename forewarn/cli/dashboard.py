import logging
import secrets
from pathlib import Path

from forewarn.errors import InputError
from forewarn.threads import use_one_thread

HOST = "127.0.0.1"


def main(study: Path, port: int) -> None:
    # The same last digits as the watchlist stage, so that what-if starts from the listed risk.
    use_one_thread()
    from waitress import create_server

    from forewarn.dashboard.access import TokenGate
    from forewarn.dashboard.app import create_app

    token = secrets.token_urlsafe(32)
    gate = TokenGate(create_app(study).server, token)
    try:
        server = create_server(gate, host=HOST, port=port)
    except OSError as error:
        raise InputError(f"Port {port}: {error.strerror}. Choose another with --port.") from None
    # A page asks for a dozen scripts at once, and waitress warns of each one that has to wait.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    print(f"The dashboard is at http://{HOST}:{server.effective_port}/?token={token}")
    print("Anyone on this machine with that address can see the students. Ctrl-C stops it.")
    server.run()
