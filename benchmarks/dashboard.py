"""An adviser's steps through the dashboard, in headless Chromium. Each is a median of five."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Row, forewarn, scratch
from forewarn.simulate import simulate_course
from forewarn.study import paths

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def measure() -> Iterator[Row]:
    with scratch() as folder:
        study = folder / "study"
        forewarn("demo", study)
        params = study / paths.PARAMS
        params.write_text(params.read_text().replace("  name: null", "  name: blend", 1))
        [file] = (study / paths.RAW).iterdir()
        past = pd.read_csv(file).dropna(subset="final_score")
        for students in (260, 10_000):
            current = simulate_course(students, seed=1).tail(students)
            current["student_id"] = "N" + current["student_id"]
            pd.concat([past, current]).to_csv(file, index=False)
            forewarn("run", study)
            for step, seconds in _times(study).items():
                yield Row(f"{step}, of {students:,} students", seconds)


def _walk(page: Page, address: str, row: int) -> Iterator[tuple[str, str]]:
    """Takes each step, and names it along with what shows that it is done."""
    page.goto(address)
    yield "load the list", ".students a"
    page.click("#next")
    yield "turn a page", "text=26 to 50"
    page.locator(".students a").nth(row).click()
    yield "open one", "#risk"
    page.get_by_role("slider").first.press("ArrowRight")
    yield "what-if for one", "text=instead of"
    page.click("#more")
    yield "every model, SHAP and LIME for one", "#details table"


def _times(study: Path) -> pd.Series:
    command, times = [sys.executable, "-m", "forewarn", "dashboard", study, "--port", "0"], []
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        address = next(found[0] for line in server.stdout if (found := re.search(r"http\S+", line)))
        with sync_playwright() as driver:
            chromium = shutil.which("chromium")
            page = driver.chromium.launch(executable_path=chromium, args=OFFLINE).new_page()
            for row in range(5):
                started = perf_counter()
                for step, done in _walk(page, address, row):
                    page.wait_for_selector(done)
                    times.append((step, perf_counter() - started))
                    page.wait_for_timeout(1500)
                    started = perf_counter()
    finally:
        server.kill()
        server.wait()
    return pd.DataFrame(times).groupby(0, sort=False)[1].median()
