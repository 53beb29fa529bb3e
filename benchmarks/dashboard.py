"""Times the dashboard of a study in headless Chromium. docs/dashboard.md has the command.

It prints medians of five, in seconds. CPU times hold on a busy machine, where wall times do not.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

from studies import printed, running

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def clocks(server):
    browser = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]
    cpu = [sum(sum(each.cpu_times()[:2]) for each in group) for group in ([server], browser)]
    return pd.Series([time.perf_counter(), *cpu], ["wall", "server CPU", "browser CPU"])


def walk(page, address, row):
    """Takes each step, and names it along with what shows that it is done."""
    page.goto(address)
    yield "load the dashboard", ".students a"
    page.click("#next")
    yield "next page of the list", "text=26 to 50"
    page.locator(".students a").nth(row).click()
    yield "open a student", "#risk"
    page.get_by_role("slider").first.press("ArrowRight")
    yield "what-if", "text=instead of"
    page.click("#more")
    yield "details", "#details table"
    page.go_back()
    yield "back to the list", ".students a"


def main(study):
    log, times = Path(tempfile.mkdtemp()) / "log", []
    with (
        running("forewarn", "dashboard", study, "--port", 0, log=log) as process,
        sync_playwright() as driver,
    ):
        address, server = printed(log, r"(http://\S+)\n")[1], psutil.Process(process.pid)
        page = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=OFFLINE
        ).new_page()
        for row in range(5):
            before = clocks(server)
            for step, done in walk(page, address, row):
                page.wait_for_selector(done)
                times.append((clocks(server) - before).rename(step))
                page.wait_for_timeout(1500)
                before = clocks(server)
    print(pd.DataFrame(times).groupby(level=0, sort=False).median().round(2))


if __name__ == "__main__":
    main(sys.argv[1])
