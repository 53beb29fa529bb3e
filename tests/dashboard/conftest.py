from contextlib import contextmanager
from datetime import date, timedelta

import pytest
from dash.development.base_component import Component

from forewarn.dashboard.app import page
from forewarn.dashboard.results import Latest

from moodle_year import ITEMS, LENGTH, write_term
from studies import QUICK, forewarn, printed, running, set_params


@pytest.fixture(scope="session")
def words():
    """The text of Dash components."""

    def words(part):
        if isinstance(part, Component):
            return words(getattr(part, "children", None))
        if isinstance(part, list):
            return " ".join(" ".join(map(words, part)).split())
        return "" if part is None else str(part)

    return words


@pytest.fixture(scope="session")
def shown(words):
    """The text of one of a study's pages."""
    return lambda study, *address: words(page(Latest(study)(), *address))


@pytest.fixture
def serve(tmp_path):
    """Starts `forewarn dashboard`, and gives the address that it prints. It ends by a kill."""

    @contextmanager
    def serve(study):
        log = tmp_path / "dashboard.log"
        with running("forewarn", "dashboard", study, "--port", 0, log=log):
            yield printed(log, r"(http://\S+)\n")[1]

    return serve


@pytest.fixture(scope="session")
def weekly(once):
    """A Moodle study with lists for day 28, its main checkpoint, and then day 42."""
    starts = {"2024": date(2024, 9, 16), "2025": date(2025, 9, 15)}
    terms = {
        term: {"start": str(start), "end": str(start + timedelta(LENGTH))}
        for term, start in starts.items()
    }

    def build(folder):
        study, past = folder / "study", terms["2024"]
        write_term(folder / "exports/2024", starts["2024"], students=200)
        forewarn(
            *("init", study, "--lms", "moodle", "--data", folder / "exports", "--day", 28),
            *("--pass-mark", 50, "--start", past["start"], "--end", past["end"]),
            *("--known", *(f"{item}={day}" for item, day in ITEMS.items())),
        )
        set_params(study, QUICK | {"lms.terms": terms, "checkpoints.plotted": []})
        for day in (28, 43):
            write_term(study / "data/raw/2025", starts["2025"], through=day)
            forewarn("run", study, "--as-of", starts["2025"] + timedelta(day))

    return once("weekly-dashboard", build)
