import numpy as np
import pandas as pd
import pytest

from forewarn.dashboard import details
from forewarn.dashboard.parts import percent
from forewarn.dashboard.results import Latest
from forewarn.dashboard.student import Student
from forewarn.dashboard.what_if import _control, would_say
from forewarn.models import SafeguardClassifier
from forewarn.report.student_charts import risk_chart
from forewarn.settings.watchlist import Wording
from forewarn.study import paths


@pytest.fixture(scope="module")
def students(quick):
    results = Latest(quick)()
    return [Student(results, handle) for handle in results.listing.index[::40]]


def test_the_page_agrees_with_the_list(students):
    for student in students:
        assert student.risk_if({}) == pytest.approx(student.entry["risk"], abs=1e-6)
        assert "; ".join(student.similar()[0]) == student.entry["similar_students"]


def test_similar_students_are_real_rows_with_their_outcomes_and_no_ids(students, quick, shown):
    student = students[0]
    outcomes, rows = student.similar()
    past = pd.read_parquet(quick / paths.ALL)
    found = rows.astype(student.values.dtypes).merge(past)
    assert [student.final.bands.names[band] for band in found["@band"]] == outcomes
    text = shown(quick, "student", student.handle)
    assert student.key[0] in text and not any(other in text for other in past["@student"])


def test_an_earlier_attempt_is_not_a_similar_student():
    past = pd.DataFrame({"mark": np.arange(40.0)})
    guards = SafeguardClassifier().fit(past, past["mark"] // 20, ids=np.arange(100, 140))
    for opinion in guards.review(past[7:8], ids=[107]).values():
        marks = set(guards.past_students()["mark"][opinion.cases[0]])
        assert 7 not in marks and {6, 8} <= marks


def test_what_if_rescores_with_the_model_in_use(students, words):
    student = students[0]
    better = {"midterm": 95, "roll_calls": 12, "homework": 95}
    risk = student.final.model.predict_proba(student.values.assign(**better))[0, 0]
    assert risk < student.entry["risk"]
    assert f"would say {percent(risk)}" in words(would_say(student, better))
    untouched = {"tutoring": student.values["tutoring"].iloc[0], "midterm": None}
    assert "own values" in words(would_say(student, untouched))


def test_details_cover_every_model_and_shap_adds_up(students):
    student = students[1]
    chances = student.candidates()
    assert set(chances) == {"dt", "knn", "blend"}
    assert [row.sum() for row in chances.values()] == pytest.approx([1, 1, 1])
    shap, _ = student.explained()
    assert shap.base + shap.values.iloc[0].sum() == pytest.approx(student.entry["risk"], abs=1e-5)


def test_later_students_share_limes_neighbourhood(students):
    for student in students[:3]:
        student.explained()
    assert student.results.backgrounds.cache_info().misses == 1


def test_a_number_whose_codes_all_have_words_is_chosen_by_them(students):
    student = Student(students[0].results, students[0].handle)
    student.wording = Wording(values={"roll_calls": {str(n): f"{n} calls" for n in range(13)}})
    options = _control(student, "roll_calls").children[1].options
    assert options[-1] == {"value": 12, "label": "12 calls"}


def test_a_score_from_rules_alone_is_not_drawn_as_a_percentage():
    lists = pd.DataFrame([[0.2, 0.4], [0.3, 0.1]])
    axis = risk_chart(lists.iloc[0], lists, is_chance=False).layout.yaxis
    assert (axis.title.text, axis.tickformat) == ("Score", ".2f")


@pytest.mark.slow
def test_at_another_checkpoint_only_that_days_model_speaks(weekly, shown, words):
    results = Latest(weekly)()
    student = Student(results, results.listing.index[0])
    assert student.entry["@checkpoint"] == "42"
    assert student.risk_if({}) == pytest.approx(student.entry["risk"], abs=1e-6)
    text = shown(weekly, "student", student.handle)
    assert "day 43 of the course" in text and "for day 28 only" in text
    assert ", as of day 43." in text and "up to the end of day 42," in text
    more = words(details.content(student))
    assert "for day 28 only" in more and "as of day 42." in more and "_" not in more

    own, classmates = student.activity()
    stored = pd.read_parquet(weekly / paths.ACTIVITY).query("week < 7")
    assert list(own.index) == list(range(1, 7)) and len(classmates) == len(results.listing)
    assert own.sum() == stored.loc[stored["@student"] == student.key[0], "actions"].sum()
    risks, _ = student.risks()
    assert list(risks.index) == ["2025-10-13", "2025-10-28"]
    assert risks.iloc[-1] == student.entry["risk"]
