import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from forewarn.errors import InputError
from forewarn.explain.overview import Overview, explain_model
from forewarn.models.logistic import LogisticClassifier
from forewarn.simulate import EFFECTS, MARKERS, NOISE, simulate_course


@pytest.fixture(scope="module")
def explained():
    course = simulate_course(1000).dropna(subset="final_score")
    students = course[[*NOISE, *MARKERS, *EFFECTS]]
    bands = np.digitize(course["final_score"], [60, 80])
    model = LogisticClassifier(random_state=0).fit(students[:3000], bands[:3000])
    own = {"noise": lambda sample: sample[[*NOISE, "forum_posts"]].notna()}
    train, test = students[:3000], students[3000:]
    return model, test, *explain_model(model, train, test, bands[3000:], attributions=own)


def test_every_method_finds_the_planted_drivers_and_not_the_noise(explained):
    *_, overview, _ = explained
    for method in overview.importance[:4]:
        importance = pd.Series(method.values, overview.columns)
        assert importance[list(EFFECTS)].min() > importance[list(NOISE)].max(), method.method
    assert min(overview.agreement.spearman[0][:4]) > 0.8


def test_top_reasons_move_the_risk_more_than_random_columns(explained):
    *_, overview, _ = explained
    *built_in, noise = overview.faithfulness
    assert [found.method for found in built_in] == ["shap", "lime", "morris", "permutation"]
    assert all(found.low > 0 and found.top > 1.8 * found.random for found in built_in)
    assert noise.high < 0


def test_details_add_up_and_survive_storage(explained, tmp_path):
    model, test, overview, details = explained
    risk = model.predict_proba(test.loc[details.shap.index])[:, 0]
    assert overview.base_risk + details.shap.sum(axis=1).to_numpy() == pytest.approx(risk)
    assert details.students["risk"].to_numpy() == pytest.approx(risk)
    curve = overview.curves[0]
    lines = details.ice[details.ice["column"] == curve.column]
    assert lines.groupby("number")["risk"].mean().tolist() == pytest.approx(curve.risks)
    for table in vars(details).values():
        table.to_parquet(tmp_path / "table.parquet")
        pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "table.parquet"), table)
    assert Overview.model_validate_json(overview.model_dump_json()) == overview


def test_the_model_sees_only_real_values_and_the_overview_names_no_rare_one(course):
    students = course[["lab_group", "quizzes", "roll_calls"]][:120].assign(
        language=["Manx"] * 9 + [None] * 11 + ["Welsh"] * 100,
        code=[1, 5, 9] * 40,
        empty=np.nan,
        tutored=[True, False] * 60,
    )

    def risk(mixed):
        assert mixed.dtypes.equals(students.dtypes)
        assert all(mixed[name].isin(students[name]).all() for name in students)
        return 0.5 * (mixed["language"] == "Manx") + mixed["code"] / 20

    first, again = (
        explain_model(risk, students, students, np.arange(120) % 2, sample=1)[0] for _ in range(2)
    )
    assert first.students == 10
    assert first.model_dump_json() == again.model_dump_json()
    assert "Manx" not in first.model_dump_json()


def test_a_constant_model_has_no_agreement_to_report(numbers):
    overview, _ = explain_model(
        lambda table: np.full(len(table), 0.3), numbers, numbers, np.zeros(600), sample=10
    )
    assert {rho for row in overview.agreement.spearman for rho in row} == {None}


def test_a_regressor_is_judged_against_the_true_numbers(numbers):
    model = LinearRegression().fit(numbers[["c"]], numbers["c"])
    overview, _ = explain_model(model, numbers[["c"]], numbers[["c"]], numbers["c"], sample=10)
    assert overview.importance[3].values == pytest.approx([2 * numbers["c"].var()], rel=0.1)


def test_no_figure_rests_on_under_ten_students(numbers, curved):
    overview, _ = explain_model(curved, numbers[:15], numbers[15:19], np.zeros(4))
    assert overview.students == 15
    assert "permutation" not in overview.agreement.methods
    with pytest.raises(InputError, match="at least 10"):
        explain_model(curved, numbers[:9], numbers, np.zeros(600))
