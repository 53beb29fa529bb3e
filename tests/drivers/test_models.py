import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.svm import SVR

from forewarn.drivers.families import FAMILIES
from forewarn.drivers.ranking import group_shares, rank_factors
from forewarn.drivers.records import Regressor
from forewarn.drivers.regressor import Fit, ScoreRegressor
from forewarn.drivers.screening import MOST_COLUMNS, screened
from forewarn.drivers.tuning import choose, errors_of, tune
from forewarn.drivers.twins import Twins
from forewarn.settings.drivers import Ranking, Tuning
from forewarn.simulate import EFFECTS, MARKERS, NOISE

PREDICTORS = [*EFFECTS, *MARKERS, *NOISE]
CAUSES = {"midterm", "roll_calls", "homework", "quizzes"}


@pytest.fixture
def rows(past):
    return past[PREDICTORS], past["final_score"].to_numpy()


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_learns_the_score_and_ranks_its_causes_first(rows, family):
    students, scores = rows
    model = ScoreRegressor(family).fit(students[:700], scores[:700])
    assert model.score(students[700:].assign(lab_group="unseen"), scores[700:]) > 0.6
    ranking = rank_factors(model, students, scores, Ranking(top=4, resamples=0))
    assert set(ranking.top) == CAUSES
    shares = pd.DataFrame([factor.shares for factor in ranking.factors])
    assert list(shares) == ["own", "shap", "lime", "morris"]
    assert shares.sum().tolist() == pytest.approx([1] * 4, abs=1e-4)


def test_the_quick_svr_predicts_as_libsvm_does():
    matrix = np.random.default_rng(0).normal(size=(80, 4)).astype(np.float32)
    model = Fit("svr", {}, matrix, matrix[:, 0] ** 2, seed=0).model
    assert model.predict(matrix) == pytest.approx(SVR.predict(model, matrix), abs=1e-4)


def test_tuning_keeps_to_its_rows_and_ignores_their_order(rows, monkeypatch):
    monkeypatch.setattr("forewarn.drivers.tuning.TRIAL_ROWS", 100)
    monkeypatch.setattr("forewarn.drivers.tuning.COMPARED_ROWS", 400)
    students, scores = rows
    budget = Tuning(models=["lasso", "svr"], trials=5, folds=[2, 3])
    found = tune(students, scores, budget)
    assert found == tune(students[::-1], scores[::-1], budget)
    assert (found.tuned_on, found.compared_on) == (100, 400)
    assert found.best.mean < found.baseline / 2
    assert found.best.variation == pytest.approx(found.best.sd / found.best.mean)


@pytest.mark.parametrize(("mean", "chosen"), [(10.05, "lasso"), (10.5, "forest")])
def test_the_steadier_model_wins_only_when_it_is_close(mean, chosen):
    models = [
        Regressor(family="forest", options={}, mean=10, sd=3, variation=0.3),
        Regressor(family="lasso", options={}, mean=mean, sd=1, variation=0.1),
    ]
    assert choose(models) == chosen


def test_errors_agree_with_scikit_learn():
    scores, predicted = np.random.default_rng(0).normal(size=(2, 50))
    errors = errors_of(scores, predicted)
    assert errors.rmse == pytest.approx(metrics.root_mean_squared_error(scores, predicted))
    assert errors.mae == pytest.approx(metrics.mean_absolute_error(scores, predicted))
    assert errors.r2 == pytest.approx(metrics.r2_score(scores, predicted))
    assert errors_of(scores, np.ones(50)).pearson is None


def test_the_top_holds_no_column_twice_and_noise_is_unsteady(rows):
    students, scores = rows
    students = students.assign(percentile=students["midterm"].rank(pct=True))
    ranking = rank_factors(
        ScoreRegressor("svr"),
        students,
        scores,
        Ranking(top=3, resamples=4),
        passed_over=["quizzes"],
    )
    assert len({"midterm", "percentile"} & set(ranking.top)) == 1 and "quizzes" not in ranking.top
    stability = {factor.column: factor.stability for factor in ranking.factors}
    assert (stability["midterm"], stability["mobile_share"]) == (1, 0)
    groups = group_shares(ranking, {"marks": ["midterm", "quiz*"], "again": ["midterm"]})
    assert list(groups) == ["marks", "again", "other"] and groups["again"]["shap"] == 0
    assert groups["marks"]["shap"] + groups["other"]["shap"] == pytest.approx(1, abs=1e-4)


def test_built_features_are_twins_sooner_than_a_users_columns():
    base, *noise = np.random.default_rng(0).normal(size=(4, 500))
    table = pd.DataFrame(
        {
            "actions": base,
            "days": base + 0.5 * noise[0],
            "days_percentile": noise[1],
            "mark": np.where(base > 0, noise[2], np.nan),
            "own": base + 0.5 * noise[2],
            "copy": np.exp(base),
        }
    )
    assert Twins(table).of("actions") == ["copy"]
    built = Twins(table, ["actions", "days", "days_percentile", "mark"])
    assert built.of("actions") == ["days", "days_percentile", "mark", "copy"]


def test_a_wide_table_is_screened_without_losing_a_weak_column_in_a_crowd():
    rng = np.random.default_rng(0)
    strong, weak, luck = rng.normal(size=(3, 400))
    crowd = pd.DataFrame(strong[:, None] + 0.3 * rng.normal(size=(400, 60))).add_prefix("like")
    students, scores = crowd.assign(weak=weak, same=1.0, group="A"), 3 * strong + weak + luck
    ranking = rank_factors(ScoreRegressor("lasso"), students, scores, Ranking(resamples=1))
    assert (len(ranking.factors), ranking.screened_out) == (MOST_COLUMNS, 63 - MOST_COLUMNS)
    assert "weak" in ranking.top
    assert len(screened(students[:10], np.zeros(10))) == MOST_COLUMNS


def test_screening_never_reads_the_rows_that_judge_it():
    noise = np.random.default_rng(0).normal(size=(100, 151))
    students = pd.DataFrame(noise[:, 1:]).add_prefix("noise")
    found = tune(students, noise[:, 0], Tuning(models=["lasso"], trials=1, folds=3))
    assert found.best.mean > found.baseline
