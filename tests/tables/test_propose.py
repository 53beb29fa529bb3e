import pytest

from forewarn.errors import InputError
from forewarn.tables.choices import Choices
from forewarn.tables.propose import propose


def test_the_sample_needs_only_its_target_and_cuts(init, course):
    proposal = init(course)
    columns = proposal.settings.columns
    assert (columns.one("id"), columns.one("term")) == ("student_id", "term")
    assert columns.having("protected") == ["gender", "age_group"]
    assert columns.having("category") == ["lab_group", "tutoring"]
    assert list(proposal.reasons) == list(course)
    assert proposal.notes == []


@pytest.mark.parametrize(
    ("pattern", "excluded"),
    [
        ("q1", ["Q1"]),
        ("q1*", ["Q1", "Q10"]),
        ("O_MIN", ["video_minutes"]),
        ("*_s*", ["mobile_share"]),
    ],
)
def test_exclude_takes_a_name_a_part_or_a_glob(init, course, pattern, excluded):
    renamed = course.rename(columns={"homework": "Q1", "quizzes": "Q10"})
    assert init(renamed, exclude=[pattern]).settings.columns.having("unusable") == excluded


def test_bare_headers_get_a_note(init, course):
    assert "could not tell" in init(course.rename(columns={"quizzes": "7"})).notes[0]


@pytest.mark.parametrize(("rule", "share"), [("mean", None), ("quartile", 0.25)])
def test_a_rule_for_the_cut_becomes_a_number_from_closed_terms(init, course, rule, share):
    scores = course["final_score"]
    expected = scores.quantile(share) if share else scores.mean()
    early = course.assign(final_score=scores.fillna(0))
    cuts = init(early, cuts=rule, open_terms=["2026-09"]).settings.outcome.cuts
    assert cuts == pytest.approx([expected], abs=0.01)


def test_who_is_at_risk_is_never_guessed(init, course, graded):
    with pytest.raises(InputError, match=r"'Pass' \(848\).*--at-risk"):
        init(graded, cuts=None)
    with pytest.raises(InputError, match="--cuts for a score"):
        init(course, cuts=None)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"target": "final scor"}, "Did you mean 'final_score'"),
        ({"target": "student_id"}, "1,300 different values"),
        ({"cuts": "6,8"}, "Give cuts that fit"),
        ({"cuts": "80,60"}, "rising numbers"),
        ({"cuts": "60,99"}, "each band needs 10"),
        ({"cuts": "35"}, "too few students are at risk|Give cuts that fit"),
        ({"exclude": ["exam"]}, "matches no column"),
        ({"exclude": ["*"]}, "no column left"),
        ({"protected": ["final_score"]}, "one role"),
        ({"term": "student_id"}, "too many to be terms"),
        ({"open_terms": ["2030"]}, "no term '2030'"),
        ({"term_order": ["2024-09"]}, "lacks '2025-02'"),
    ],
)
def test_bad_choices_are_refused_without_naming_a_student(init, course, flags, message):
    with pytest.raises(InputError, match=message) as refusal:
        init(course, **flags)
    assert "SIM0" not in str(refusal.value)


def test_too_few_students_are_refused(init, course):
    with pytest.raises(InputError, match="too few past students: 20"):
        init(course.head(20))


def test_terms_in_words_are_never_ordered_by_guessing(init, course):
    course["term"] = course["term"].map({"2024-09": "Fall", "2025-02": "Spring"})
    course = course.dropna(subset="term")
    detected = init(course)
    assert not detected.cohort.summary.ordered
    assert "stratified" in detected.notes[0]
    with pytest.raises(InputError, match="--term-order"):
        init(course, term="term")
    told = init(course, term="term", term_order=["spring", "fall"])
    assert told.cohort.summary.closed_terms == ["Spring", "Fall"]


def test_a_tiny_outcome_merges_the_other_bands_and_says_so(init, graded):
    graded.loc[:2, "final_score"] = "Deferred"
    proposal = init(graded, at_risk=["Fail"])
    assert proposal.settings.outcome.merge_others
    assert "'Deferred' (3)" in proposal.notes[0]


@pytest.mark.parametrize(
    ("file", "choices", "past", "withheld"),
    [
        (
            "uci_dropout/data.csv",
            Choices("Target", ["Dropout"]),
            4424,
            "Marital status|Nacionality|Educational special needs|Gender|Age at enrollment"
            "|International",
        ),
        (
            "uci_student_performance/student-mat.csv",
            Choices("G3", cuts="10"),
            395,
            "sex|age|romantic|famrel|Dalc|Walc|health",
        ),
        (
            "xapi_edu/xAPI-Edu-Data.csv",
            Choices("Class", ["L"]),
            480,
            "gender|NationalITy|PlaceofBirth",
        ),
        ("odd_tables/thaieduc.sav", Choices("REPEAT", ["yes"]), 8582, "SCHOOLID|SEX"),
        ("odd_tables/Final Dataset.csv", Choices("Result", ["Fail"]), 326, "ApplicantName"),
        ("odd_tables/students-performance.csv", Choices("GRADE", cuts="2"), 145, None),
        (
            "odd_tables/sci_mo_processed.csv",
            Choices("FinalGradeCEMS", cuts="60", blank_outcome="drop"),
            573,
            "Grade_Category|Gender",
        ),
    ],
)
def test_public_tables(real_data, file, choices, past, withheld):
    proposal = propose(real_data / file, choices)
    assert proposal.cohort.summary.past == past
    found = proposal.settings.columns.having("protected", "personal", "unusable")
    assert found == (withheld.split("|") if withheld else [])


def test_numbers_mixed_with_text_never_turn_into_categories_unannounced(init, course):
    siblings = (course["forum_posts"].clip(upper=3)).astype(str).replace("3", "3+")
    assert "categories in 'siblings'" in init(course.assign(siblings=siblings)).notes[0]
    course["midterm"] = course["midterm"].astype("str").fillna("absent")
    with pytest.raises(InputError, match="'midterm' should hold numbers"):
        init(course)
    assert init(course, missing=["absent"]).settings.columns.root["midterm"] == "number"


def test_at_risk_values_may_be_joined_by_commas_unless_one_holds_a_comma(init, graded):
    assert init(graded, at_risk=["Fail, Withdrawn"]).settings.outcome.at_risk == [
        "Fail",
        "Withdrawn",
    ]
    resit = graded.replace("Fail", "Fail, may resit")
    assert init(resit, at_risk=["Fail, may resit"]).settings.outcome.at_risk == ["Fail, may resit"]
