import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.errors import InputError
from forewarn.settings.data import Columns, Split
from forewarn.tables.bands import discretise
from forewarn.tables.choices import Choices
from forewarn.tables.cohort import BAND, STUDENT, CohortSummary
from forewarn.tables.propose import propose
from forewarn.tables.split import split_students

COLUMNS = Columns({"id": "id", "term": "term"})
SUMMARY = CohortSummary.model_construct(closed_terms=["1", "2", "3"], ordered=True)


def students(per_term, pool=10**9, seed=0):
    """Three terms drawn from a pool of students. A fifth of each term is at risk."""
    rng = np.random.default_rng(seed)
    ids = np.concatenate([rng.choice(pool, per_term, replace=False) for _ in range(3)])
    terms, bands = np.repeat(["1", "2", "3"], per_term), np.resize([0, 1, 1, 2, 2], len(ids))
    return pd.DataFrame({STUDENT: ids.astype(str), "term": terms, BAND: bands})


@given(
    st.integers(20, 200),
    st.integers(1, 6),
    st.sampled_from(["auto", "stratified"]),
    st.integers(0, 99),
)
def test_no_student_is_on_both_sides_or_in_two_folds(per_term, spread, method, seed):
    past = students(per_term, per_term * spread, seed)
    sides, summary = split_students(past, COLUMNS, Split(method=method), SUMMARY, seed)
    train, test = sides["side"] == "train", sides["side"] == "test"
    assert not set(past[STUDENT][train]) & set(past[STUDENT][test])
    assert summary.train + summary.test + summary.left_out == len(past)
    for _, folds in sides.filter(like="fold").items():
        assert ((folds >= 0) == train).all()
        assert folds[train].groupby(past[STUDENT]).nunique().max() == 1
        assert all(past[BAND][train & (folds != fold)].nunique() == 3 for fold in range(5))


def test_the_latest_term_is_the_test_set_and_returners_leave_training():
    past = students(200, pool=1000)
    sides, summary = split_students(past, COLUMNS, Split(), SUMMARY, 0)
    latest = past["term"] == "3"
    assert ((sides["side"] == "test") == latest).all()
    assert summary.left_out == (past[STUDENT].isin(past[STUDENT][latest]) & ~latest).sum() > 0
    assert list(sides) == ["side", "fold_1"]


def test_a_thin_latest_term_falls_back_to_a_stratified_split():
    past = students(50)
    sides, summary = split_students(past, COLUMNS, Split(), SUMMARY, 0)
    assert "because the latest term, 3, has under 20" in summary.description
    assert np.bincount(past[BAND][sides["side"] == "test"]).tolist() == [9, 18, 18]
    assert not summary.can_rank
    assert not sides["fold_1"].equals(sides["fold_3"])


def test_the_seed_decides_the_split():
    first, again, other = (
        split_students(students(50), COLUMNS, Split(), SUMMARY, seed)[0] for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)


def test_a_split_by_term_that_cannot_be_had_is_refused():
    unordered = SUMMARY.model_copy(update={"ordered": False})
    with pytest.raises(InputError, match="order of the terms is not known"):
        split_students(students(200), COLUMNS, Split(method="term"), unordered, 0)


def test_without_ids_the_order_of_rows_changes_neither_side_nor_fold(course, tmp_path):
    def dealt(table):
        table.drop(columns=["student_id", "term"]).to_csv(tmp_path / "class.csv", index=False)
        proposal = propose(tmp_path / "class.csv", Choices("final_score", cuts="60"))
        past, settings = proposal.cohort.past, proposal.settings
        past[BAND] = discretise(past, settings)[0]
        sides, _ = split_students(past, settings.columns, Split(), proposal.cohort.summary, 0)
        return past.drop(columns=STUDENT).join(sides)

    pd.testing.assert_frame_equal(dealt(course), dealt(course[::-1])[::-1].reset_index(drop=True))
