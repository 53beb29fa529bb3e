import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.privacy import SMALLEST_GROUP
from forewarn.synthesis.disclosure import MOST_ROWS, is_copy, nearest_distances, score_privacy
from forewarn.synthesis.fidelity import correlations_kept
from forewarn.synthesis.profiles import MOST_PROFILES, profile_columns
from forewarn.synthesis.quality import SampleScores, score_sample


def test_a_copy_of_the_training_rows_is_faithful_and_caught(past):
    students, bands = past
    scores = score_sample(students[:500], bands[:500], students[500:], students[:500], bands[:500])
    assert scores.fidelity.quality == scores.fidelity.correlations_kept == 1
    assert (scores.privacy.exact_copies, scores.privacy.held_out_copy_share) == (500, 0)
    assert (scores.privacy.distance_to_training, scores.privacy.closer_to_training) == (0, 1)
    assert all(profile.real == profile.synthetic for profile in scores.profiles)


def test_new_real_students_look_private_though_the_training_set_is_larger(past):
    students, _ = past
    train, held_out, fresh = students[:540], students[540:690], students[690:]
    privacy = score_privacy(train, held_out, fresh, np.random.default_rng(0))
    assert (privacy.exact_copies, privacy.reference_rows) == (0, 150)
    assert privacy.closer_to_training == pytest.approx(0.5, abs=0.1)


# What the QualityReport of SDMetrics 0.32 gives for these tables. It does not run with pandas 3.
@pytest.mark.parametrize(
    ("source", "theirs"),
    [("past", (0.932448, 0.951325, 0.913571)), ("awkward", (0.541240, 0.753634, 0.328846))],
)
def test_quality_is_the_score_of_sdmetrics(source, theirs, request):
    students, bands = request.getfixturevalue(source)
    students, cut = students.reset_index(drop=True), len(bands) // 3
    ours = score_sample(students[:cut], bands[:cut], students, students[cut:], bands[cut:]).fidelity
    assert (ours.quality, ours.column_shapes, ours.pair_trends) == pytest.approx(theirs, abs=1e-6)


def test_with_no_related_pair_the_quality_is_that_of_the_columns():
    rng = np.random.default_rng(0)
    students, bands = pd.DataFrame(rng.normal(size=(2000, 3))).add_prefix("x"), np.arange(1000) % 2
    ours = score_sample(students[:1000], bands, students, students[1000:], bands).fidelity
    assert ours.pair_trends is None
    assert 0.9 < ours.quality == ours.column_shapes < 1


@pytest.mark.parametrize("columns", [slice(None), ["no numbers"], ["no text"], ["constant"]])
def test_an_awkward_table_is_scored_quietly_and_survives_json(awkward, columns, recwarn, capfd):
    students, bands = awkward[0].loc[:, columns], awkward[1]
    scores = score_sample(students[:80], bands[:80], students[80:], students[40:], bands[40:])
    assert SampleScores.model_validate_json(scores.model_dump_json()) == scores
    assert "tutor" not in scores.model_dump_json()
    assert list(recwarn) == []
    assert capfd.readouterr() == ("", "")


def test_correlations_are_lost_by_shuffling_and_by_reversing():
    rng = np.random.default_rng(0)
    real = pd.DataFrame({"quiz": rng.normal(size=2000), "noise": rng.normal(size=2000)})
    real["passed"] = np.where(real["quiz"] + rng.normal(size=2000) > 0, "yes", "no")
    assert correlations_kept(real, real) == (1, 1)
    assert correlations_kept(real, real.assign(quiz=-real["quiz"])) == (1, 0)
    assert correlations_kept(real, real.assign(quiz=real["noise"]))[1] < 0.1
    assert correlations_kept(real, real.assign(quiz=1.0 * (real["passed"] == "yes"))) == (1, 1)
    assert correlations_kept(real[["quiz", "noise"]], real) == (0, None)


def test_copies_match_on_blanks_and_on_nothing_less_than_every_column():
    real = pd.DataFrame({"mark": [1.0, np.nan], "group": ["a", None]})
    made = pd.DataFrame({"mark": [1.0, np.nan, 1.0, np.nan], "group": ["a", None, None, "a"]})
    assert is_copy(made, real).tolist() == [True, True, False, False]


def test_gower_distance():
    real = pd.DataFrame({"mark": [0.0, 10.0, np.nan], "group": ["a", "b", "c"]})
    made = pd.DataFrame({"mark": [2.0, np.nan, np.nan, 10.0], "group": ["a", "c", "a", "z"]})
    assert nearest_distances(made, real, scale=real) == pytest.approx([0.1, 0, 0.5, 0.5])


def test_large_tables_have_bounded_reference_sets_and_every_copy_counted():
    students = pd.DataFrame({"mark": np.arange(100_000.0)})
    privacy = score_privacy(students[::2], students[1::2], students, np.random.default_rng(0))
    assert (privacy.reference_rows, privacy.exact_copies) == (MOST_ROWS, 50_000)


@st.composite
def columns(draw):
    n, rng = draw(st.integers(5, 400)), np.random.default_rng(draw(st.integers(0, 999)))
    counts = rng.poisson(draw(st.sampled_from([0.1, 1, 30])), n)
    table = pd.DataFrame(
        {
            "count": counts.astype(float),
            "capped": np.minimum(rng.normal(90, 15, n).round(), 100),
            "fine": 1e6 + rng.normal(size=n),
            "category": pd.Series(counts).astype(str).replace({"0": "other", "1": "missing"}),
        }
    )
    return table.mask(rng.random(table.shape) < draw(st.sampled_from([0, 0.02, 0.5])))


@given(columns())
def test_every_bin_holds_ten_real_students_and_no_label_is_an_extreme(real):
    for profile in profile_columns(real, np.arange(len(real)) % 2, real[::2]):
        column = real[profile.column]
        blanks = column.isna().sum()
        shown = len(real) - (blanks if blanks < SMALLEST_GROUP else 0)
        assert round(min(profile.real) * shown) >= SMALLEST_GROUP
        assert len(set(profile.labels)) == len(profile.real) == len(profile.synthetic)
        if profile.column != "category" and profile.labels[:2] != ["0", "1"]:
            cuts = [float(cut) for cut in re.findall(r"[\d.]+", " ".join(profile.labels))]
            assert all(column.min() < cut < column.max() for cut in cuts)
            if cuts:
                assert round(profile.real[0] * shown) == (column < cuts[0]).sum()


def test_a_rare_category_takes_the_next_rarest_with_it_into_other():
    real = pd.DataFrame({"course": np.repeat(["maths", "art", "Latin"], [50, 47, 3])})
    (profile,) = profile_columns(real, np.arange(100) % 2, real.tail(3))
    assert (profile.labels, profile.real) == (["maths", "other"], [0.5, 0.5])
    assert profile.synthetic == [0, 1]


def test_a_flag_is_labelled_by_its_values():
    real = pd.DataFrame({"debtor": np.repeat([0.0, 1.0], [75, 25])})
    (profile,) = profile_columns(real, np.arange(100) % 2, real)
    assert (profile.labels, profile.real) == (["0", "1"], [0.75, 0.25])


def test_the_most_telling_columns_are_profiled():
    real = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 30))).add_prefix("quiz ")
    profiles = profile_columns(real, (real["quiz 25"] > 0).to_numpy(dtype=int), real)
    assert len(profiles) == MOST_PROFILES
    assert profiles[0].column == "quiz 25"
