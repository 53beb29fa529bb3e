import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

# Importing forewarn switches off the libraries' calls home before any test imports them.
from forewarn.simulate import simulate_course
from forewarn.threads import use_one_thread

from studies import copy_study, forewarn, make_study

use_one_thread()
settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which are not part of the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FOREWARN_DATA", default))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent: name their folder in FOREWARN_DATA")
    return folder


@pytest.fixture
def course():
    """The simulated course, with its open term."""
    return simulate_course()


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Builds a folder once for the whole test run, however many processes share the tests."""
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent

    def build(name, builder):
        folder = shared / name
        with FileLock(shared / f"{name}.lock"):
            if not (folder / "built").exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                builder(folder)
                (folder / "built").touch()
        return folder / "study"

    return build


@pytest.fixture(scope="session")
def demo(once):
    """The default study of the sample, run in full. Read it; do not change it."""
    return once("demo", lambda folder: forewarn("demo", folder / "study"))


@pytest.fixture(scope="session")
def quick(once):
    """A study with two quick models, run in full. Read it; do not change it."""
    return once("quick", lambda folder: forewarn("run", make_study(folder, simulate_course())))


@pytest.fixture
def study(quick, tmp_path):
    """A copy of `quick` to change."""
    return copy_study(quick, tmp_path)


@pytest.fixture
def page():
    """A page in headless Chromium."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not installed")
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=offline)
        yield browser.new_page()
        browser.close()
