import os
import time
from contextlib import suppress
from pathlib import Path

from forewarn.flows.server import await_server, prefect_server
from forewarn.study import paths
from forewarn.study.lock import BusyError, claimed
from forewarn.study.store import Workspace


def main(study: Path, port: int) -> None:
    workspace = Workspace(study)
    print("Starting Prefect.", flush=True)
    with prefect_server(workspace.root, "ui", port) as ours:
        from forewarn.flows.records import close_dead_run

        address = await_server()
        if not ours:
            print(f"PREFECT_API_URL names a server, so runs are there. Its UI is at {address}")
            return
        print(f"The Prefect UI is at {address}")
        print(
            f"Sign in with: {os.environ['PREFECT_API_AUTH_STRING']}\nCtrl-C stops it.", flush=True
        )
        with suppress(KeyboardInterrupt):
            while True:
                if workspace.has(paths.RUNNING):
                    with suppress(BusyError), claimed(study):
                        close_dead_run(workspace)
                time.sleep(5)
