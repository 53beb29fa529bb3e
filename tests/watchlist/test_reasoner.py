import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from forewarn.explain.overview import explain_model
from forewarn.settings.data import Columns
from forewarn.settings.watchlist import Wording
from forewarn.tables.schema import Schema
from forewarn.watchlist.reasoner import Reasoner
from forewarn.watchlist.reasons import MOST_COLUMNS, contributions


def reasoner_of(students, bands, built=()):
    columns = Columns(dict.fromkeys(students, "number") | {"result": "outcome"})
    schema = Schema(columns=columns, names={name: name for name in built})
    return Reasoner(LogisticRegression(alpha=100).fit(students, bands), students, bands, schema)


def test_a_wide_table_is_explained_by_the_columns_that_the_model_goes_by():
    rng = np.random.default_rng(0)
    students = pd.DataFrame(rng.normal(size=(400, MOST_COLUMNS + 30))).add_prefix("item_")
    bands = (students["item_129"] + students["item_3"] > -1).to_numpy(int)
    reasoner, few = reasoner_of(students, bands), students[:10]
    model, tried = reasoner.model, reasoner.tried
    assert len(tried) == MOST_COLUMNS and set(tried[:2]) == {"item_129", "item_3"}
    some, every = reasoner.effects(few), contributions(model, few, reasoner.typical.beside(few))
    pd.testing.assert_frame_equal(some[tried], every[tried])
    assert not some.drop(columns=tried).to_numpy().any()

    overview, details = explain_model(model, students, few, bands[:10], among=tried)
    assert set(overview.columns) == set(tried) and set(overview.columns[:2]) == set(tried[:2])
    risks = overview.base_risk + details.shap.sum(axis=1)
    assert risks.tolist() == pytest.approx(model.predict_proba(few)[:, 0])


def test_many_features_of_one_habit_outweigh_a_lone_column_that_beats_each():
    rng = np.random.default_rng(0)
    activity, education = rng.normal(size=(2, 1000))
    clicks = pd.DataFrame(activity[:, None] + rng.normal(0, 0.4, (1000, 12))).add_prefix("clicks_")
    students = clicks.assign(education=education, joined=rng.normal(size=1000))
    bands = (3 * activity + education > 0).astype(int)
    student = students[:1] * 0 - 1.5
    alone = reasoner_of(students, bands).effects(student).iloc[0]
    together = reasoner_of(students, bands, [*clicks, "joined"]).effects(student).iloc[0]
    assert alone.idxmax() == "education"
    assert together.idxmax() == alone[clicks.columns].idxmax()
    assert together.max() == pytest.approx(alone[clicks.columns].sum())
    assert together[["education", "joined"]].equals(alone[["education", "joined"]])


def test_twins_take_the_places_that_nothing_else_does():
    rng = np.random.default_rng(0)
    effort, names = rng.normal(size=(500, 1)), ["a", "b", "c", "b_percentile"]
    students = pd.DataFrame(effort + rng.normal(0, 0.4, (500, 4)), columns=names)
    reasoner = reasoner_of(students, (effort[:, 0] > 0).astype(int), names)
    reasons = reasoner.reasons(pd.DataFrame([[-1.0, -7.0, -3.0, -4.0]], columns=names), Wording())
    assert reasoner.twins == [names]
    assert [reason.partition(";")[0] for reason in reasons.iloc[0]] == ["b: -7", "c: -3", "a: -1"]
