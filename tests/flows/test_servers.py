"""Schedules, the Prefect UI, work pools and Dask, each against real servers on loopback."""

import http.server
import sys
import threading
from contextlib import ExitStack

import httpx
import pytest

from forewarn import TEMPLATE

from studies import (
    command,
    copy_study,
    eventually,
    forewarn,
    free_port,
    hashes,
    prefect_rows,
    printed,
    refusal,
    running,
    set_params,
    stages_run,
)

ADDRESS_AND_LOGIN = r"(http://\S+)\nSign in with: (\S+)"


def tags(study):
    return command("git", "tag", cwd=study).stdout.split()


def client_settings(study, address):
    login = (study / ".forewarn/prefect/login").read_text()
    return {
        "PREFECT_API_URL": f"{address}/api",
        "PREFECT_API_AUTH_STRING": login,
        "PREFECT_HOME": str(study.parent / "home"),
    }


@pytest.fixture
def webhook():
    """Its address, and the bodies posted to it."""
    posts = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", posts
        server.shutdown()


def test_a_wrong_timetable_is_refused(quick):
    assert "minute, hour, day" in refusal("schedule", quick, "--cron", "every monday")
    assert "Europe/Lisbon" in refusal(
        "schedule", quick, "--cron", "0 6 * * 1", "--timezone", "Lisbon"
    )


@pytest.mark.slow
def test_cron_picks_up_a_new_export_and_notifies_of_a_bad_one(study, course, webhook, tmp_path):
    url, posts = webhook
    with running("forewarn", "ui", study, "--port", 0, log=tmp_path / "ui.log"):
        address, login = printed(tmp_path / "ui.log", ADDRESS_AND_LOGIN).groups()
        offered = httpx.get(
            f"{address}/api/block_types/slug/slack-webhook", auth=tuple(login.split(":"))
        )
        assert offered.is_success
        block = (
            "import forewarn\n"
            "from prefect.blocks.notifications import CustomWebhookNotificationBlock as Hook\n"
            f"Hook(name='ops', url='{url}', json_data={{'text': '{{{{body}}}}'}}).save('ops')"
        )
        command(sys.executable, "-c", block, **client_settings(study, address))

    course[:-5].to_csv(study / "data/raw/course.csv", index=False)
    timetable = [
        "--cron",
        "* * * * *",
        "--timezone",
        "Asia/Taipei",
        "--notify",
        "custom-webhook/ops",
    ]
    with running("forewarn", "schedule", study, *timetable, log=tmp_path / "log") as schedule:
        eventually(lambda: "v2" in tags(study) or schedule.poll() is not None)
        assert tags(study) == ["v1", "v2"], (tmp_path / "log").read_text()
        assert (study / "lists/watchlist.csv").read_text().count("\n") == 256
        course.drop(columns="midterm").to_csv(study / "data/raw/course.csv", index=False)
        eventually(lambda: any("lacks these columns: 'midterm'" in post for post in posts))
    assert tags(study) == ["v1", "v2"]
    assert prefect_rows(
        study, "select distinct run_count from task_run where state_type = 'FAILED'"
    ) == [(1,)]


@pytest.mark.slow
def test_the_ui_needs_its_login_and_shows_an_earlier_runs_graph_and_artifacts(
    study, page, tmp_path
):
    [(run,)] = prefect_rows(study, "select id from flow_run")
    with running("forewarn", "ui", study, "--port", 0, log=tmp_path / "log"):
        address, login = printed(tmp_path / "log", ADDRESS_AND_LOGIN).groups()
        assert httpx.post(f"{address}/api/flow_runs/filter").status_code == 401
        graph = httpx.get(
            f"{address}/api/flow_runs/{run}/graph-v2", auth=tuple(login.split(":"))
        ).json()
        nodes = dict(graph["nodes"])
        [train] = [node for node in nodes.values() if "train@dt" in node["label"]]
        assert {nodes[parent["id"]]["label"] for parent in train["parents"]} == {"screen"}

        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(address)
        page.locator("input[type=password]").fill(login)
        page.keyboard.press("Enter")
        page.locator("input[type=password]").wait_for(state="detached")
        page.goto(f"{address}/runs/flow-run/{run}")
        page.locator("canvas").first.wait_for()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("study-leaderboard").first.click()
        page.get_by_text("knn", exact=True).first.wait_for()


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_results(study, quick, tmp_path):
    for folder in ("models", "reports", ".dvc/cache"):
        command("rm", "-rf", study / folder)
    address, local = (
        f"tcp://127.0.0.1:{free_port()}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:
        port = address.rpartition(":")[2]
        stack.enter_context(
            running("dask", "scheduler", *local, "--port", port, log=tmp_path / "scheduler")
        )
        for name in ("one", "two"):
            stack.enter_context(
                running("dask", "worker", address, *local, "--nthreads", 1, log=tmp_path / name)
            )
            printed(tmp_path / name, "Registered to")
        assert {"ingest", "train@dt", "report"} <= stages_run(
            forewarn("run", study, "--dask", address).stdout
        )
    assert hashes(study) == hashes(quick)


@pytest.mark.slow
def test_a_work_pool_runs_many_studies(quick, tmp_path):
    host = copy_study(quick, tmp_path)
    studies = [copy_study(quick, tmp_path / name) for name in ("biology", "history")]
    deployments = (TEMPLATE / "examples/prefect.yaml").read_text()
    for study in studies:
        set_params(study, {"list.size": 10})
        deployments = deployments.replace(f"/srv/studies/{study.parent.name}", str(study))
    (tmp_path / "prefect.yaml").write_text(deployments)

    with ExitStack() as stack:
        stack.enter_context(running("forewarn", "ui", host, "--port", 0, log=tmp_path / "server"))
        settings = client_settings(host, printed(tmp_path / "server", r"http://\S+")[0])
        command("prefect", "work-pool", "create", "studies", "--type", "process", **settings)
        command("prefect", "--no-prompt", "deploy", "--all", cwd=tmp_path, **settings)
        for name in ("biology", "history"):
            command("prefect", "deployment", "run", f"forewarn/{name}", **settings)
            worker = ["worker", "start", "--pool", "studies", "--limit", 1, "--name", name]
            stack.enter_context(
                running("prefect", *worker, log=tmp_path / f"{name}.log", **settings)
            )
        finished = "select state_type from flow_run where deployment_id > '' and end_time > ''"
        eventually(lambda: len(prefect_rows(host, finished)) == 2)
    assert prefect_rows(host, finished) == [("COMPLETED",)] * 2
    assert [tags(study) for study in studies] == [["v1", "v2"]] * 2
