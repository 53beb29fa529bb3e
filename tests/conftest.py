import os
from pathlib import Path

import pytest
from hypothesis import settings

# Importing forewarn switches off the libraries' calls home before any test imports them.
from forewarn.simulate import simulate_course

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
