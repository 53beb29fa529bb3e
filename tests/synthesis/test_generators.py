"""What holds for every generator."""

import logging
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from sklearn.exceptions import NotFittedError
from threadpoolctl import threadpool_info

from forewarn.settings.synthesis import Cart, Ctgan
from forewarn.synthesis.registry import GENERATORS, make_generator

QUICK = {"cart": {}, "ctgan": {"steps": 2}}


def quick(name, seed=0, **options):
    return make_generator(name, QUICK[name] | options, seed)


@pytest.fixture(scope="module", params=GENERATORS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(name, past):
    return quick(name).fit(*past)


def assert_like(sample, real):
    """The same columns and types, and in each band only values that it really has."""
    (synthetic, synthetic_bands), (students, bands) = sample, real
    assert_frame_equal(synthetic.head(0), students.head(0), check_index_type=False)
    for band in np.unique(synthetic_bands):
        for column, values in synthetic[synthetic_bands == band].items():
            assert values.isin(students.loc[bands == band, column]).all(), column


@settings(max_examples=8)
@given(n=st.integers(1, 300))
def test_any_number_of_rows_keeps_types_values_and_band_shares(fitted, past, n):
    synthetic, bands = fitted.sample(n)
    assert len(synthetic) == len(bands) == n
    assert_like((synthetic, bands), past)
    expected = n * np.bincount(past[1]) / len(past[1])
    assert np.abs(np.bincount(bands, minlength=3) - expected).max() < 1


def test_a_prefix_is_a_fair_sample(fitted, past):
    students, bands = past
    synthetic, synthetic_bands = fitted.sample(5000)
    assert np.bincount(synthetic_bands[:1000]) / 1000 == pytest.approx(
        np.bincount(bands) / len(bands), abs=0.04
    )
    first = synthetic.head(1000)
    assert first["midterm"].mean() == pytest.approx(students["midterm"].mean(), abs=1.5)
    blank = students["video_minutes"].isna().mean()
    assert first["video_minutes"].isna().mean() == pytest.approx(blank, abs=0.025)


def test_an_awkward_table_passes_without_noise_or_files(
    name, awkward, recwarn, capfd, caplog, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    generator = quick(name)
    recwarn.clear()
    assert_like(generator.fit(*awkward).sample(600), awkward)
    shown = [str(each.message) for each in recwarn if each.category is not DeprecationWarning]
    assert shown == []
    assert capfd.readouterr() == ("", "")
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("column", ["1", "email", "constant", "no numbers", "no text"])
def test_a_single_column(name, awkward, column):
    real = awkward[0][[column]], awkward[1]
    assert_like(quick(name).fit(*real).sample(50), real)


def test_the_seed_alone_decides_the_sample(name, fitted, past):
    np.random.seed(1)
    first, _ = fitted.sample(200)
    assert_frame_equal(first, fitted.sample(200)[0])
    assert_frame_equal(first, quick(name).fit(*past).sample(200)[0])
    assert not first.equals(quick(name, seed=1).fit(*past).sample(200)[0])


def test_global_state_is_left_alone(name, past):
    def state():
        _, key, position, *_ = np.random.get_state()
        return key.tolist(), position, threadpool_info()

    generator = quick(name)
    before = state()
    generator.fit(*past).sample(10)
    assert state() == before


def test_a_large_band_is_thinned_and_a_small_one_is_whole(name):
    students = pd.DataFrame({"mark": np.arange(1050.0)})
    bands = np.repeat([0, 1], [50, 1000])
    synthetic, synthetic_bands = quick(name, max_rows=100).fit(students, bands).sample(21_000)
    assert synthetic.groupby(synthetic_bands)["mark"].nunique().tolist() == [50, 100]
    assert np.bincount(synthetic_bands).tolist() == [1000, 20_000]


def test_misuse_is_refused(name, fitted, past):
    students, bands = past
    with pytest.raises(NotFittedError):
        quick(name).sample(5)
    with pytest.raises(ValueError, match="at least one student"):
        fitted.sample(0)
    with pytest.raises(ValueError, match="each student's band"):
        quick(name).fit(students, bands[:5])
    with pytest.raises(ValueError, match="max_rows"):
        quick(name, max_rows=0).fit(students, bands)


@pytest.mark.parametrize(("name", "section"), [("cart", Cart), ("ctgan", Ctgan)])
def test_the_settings_are_the_keyword_arguments(name, section):
    defaults = make_generator(name, {}, 3).get_params()
    assert defaults == section().model_dump() | {"random_state": 3}


def run_python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.strip()


def test_results_and_settings_import_without_the_heavy_libraries():
    loaded = run_python(
        "import sys, forewarn.synthesis.quality, forewarn.synthesis.registry\n"
        "import forewarn.settings.synthesis, forewarn.models.synthetic, forewarn.synthesis.ctgan\n"
        "print({'synthpop', 'torch'} & set(sys.modules))"
    )
    assert loaded == "set()"


SAMPLE_AND_SCORE = """
import hashlib
from forewarn.simulate import simulate_course
from forewarn.synthesis.quality import score_sample
from forewarn.synthesis.registry import make_generator

course = simulate_course(60).dropna(subset="final_score")
students, bands = course.loc[:, "lab_group":"tutoring"], (course["final_score"] >= 60).astype(int)
for name, options in {"cart": {}, "ctgan": {"steps": 5}}.items():
    sample = make_generator(name, options, 0).fit(students[:200], bands[:200]).sample(300)
    scores = score_sample(students[:200], bands[:200], students[200:], *sample, seed=0)
    print(hashlib.sha256(sample[0].to_parquet()).hexdigest(), scores.model_dump_json())
"""


@pytest.mark.slow
def test_two_processes_give_the_same_bytes(monkeypatch):
    outputs = set()
    for setting in "12":
        monkeypatch.setenv("PYTHONHASHSEED", setting)
        monkeypatch.setenv("OMP_NUM_THREADS", setting)
        outputs.add(run_python(SAMPLE_AND_SCORE))
    assert len(outputs) == 1
