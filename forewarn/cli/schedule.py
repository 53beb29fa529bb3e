import hashlib
import re
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone_name

from forewarn.errors import InputError
from forewarn.flows.server import await_server, prefect_server
from forewarn.flows.session import check_models
from forewarn.study import paths
from forewarn.study.store import Workspace


def main(
    study: Path, cron: str, timezone: str | None, notify: str | None, dask: str | None, port: int
) -> None:
    workspace, zone = Workspace(study), timezone or get_localzone_name()
    try:
        first = next(CronSim(cron, datetime.now(ZoneInfo(zone))))
    except ZoneInfoNotFoundError, ValueError:
        raise InputError(f"--timezone '{zone}' is not a zone such as Europe/Lisbon.") from None
    except CronSimError, StopIteration:
        raise InputError(
            f"--cron '{cron}' is not understood. Give minute, hour, day, month and weekday, in "
            "quotes: '0 6 * * 1' is Monday at 06:00."
        ) from None
    print("Starting Prefect.", flush=True)
    with prefect_server(workspace.root, "schedule", port) as ours:
        from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
        from prefect.schedules import Cron
        from prefect.types.entrypoint import EntrypointType

        from forewarn.flows.study import notification_block, run_study

        check_models(workspace)
        address = await_server()
        if notify:
            notification_block(notify)
        login = f" (its login is in {study / paths.PREFECT_LOGIN})" * ours
        print(
            f"The next run is on {first:%A %d %B %Y at %H:%M}, {zone}. Ctrl-C stops the schedule."
        )
        print(f"The Prefect UI is at {address}{login}", flush=True)
        # On a shared server, two studies' folders may have one name.
        place = hashlib.sha256(bytes(workspace.root)).hexdigest()[:6]
        run_study.serve(
            name=f"{re.sub(r'[^A-Za-z0-9_-]+', '-', workspace.root.name)}-{place}",
            schedule=Cron(cron, timezone=zone),
            parameters={"path": str(workspace.root), "notify": notify, "dask": dask},
            global_limit=ConcurrencyLimitConfig(
                limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
            ),
            entrypoint_type=EntrypointType.MODULE_PATH,
            print_starting_message=False,
        )
