import io
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from forewarn import models
from forewarn.compare.champion import Recipe
from forewarn.compare.delong import auc_gain
from forewarn.explain.faithfulness import faithfulness
from forewarn.settings.data import Columns
from forewarn.settings.watchlist import ListSettings, Wording
from forewarn.simulate import simulate_course
from forewarn.tables.bands import Bands
from forewarn.tables.cohort import BAND, STUDENT
from forewarn.tables.schema import PERCENTILE, Schema
from forewarn.tables.write import to_bytes
from forewarn.watchlist.audit import calibration_of, list_sizes, reach_of, recoveries
from forewarn.watchlist.final import FinalModel
from forewarn.watchlist.merge import merge_lists
from forewarn.watchlist.naive import NaiveRule
from forewarn.watchlist.ranking import rank_students
from forewarn.watchlist.reasons import NO_MORE, compared, contributions, word_reasons
from forewarn.watchlist.second_look import concerns
from forewarn.watchlist.sheet import list_sheet
from forewarn.watchlist.typical import Typical
from forewarn.watchlist.unvalidated import NO_BAND

NUMBERS = [
    "roll_calls",
    "downloads",
    "video_minutes",
    "mobile_share",
    "homework",
    "quizzes",
    "midterm",
]
COLUMNS = Columns(
    {"student_id": "id", "lab_group": "course", "tutoring": "category", "final_score": "outcome"}
    | dict.fromkeys(NUMBERS, "number")
)
TABLE = simulate_course().astype(dict.fromkeys(NUMBERS, float))
TABLE = TABLE.assign(
    **{STUDENT: TABLE["student_id"], BAND: np.digitize(TABLE["final_score"], [60, 80])}
)
PAST, CURRENT = TABLE[:1040], TABLE[1040:].reset_index(drop=True)


@pytest.fixture(scope="module")
def final():
    members = [models.LogisticClassifier(), models.BoostingClassifier()]
    bands = Bands(names=["Bad", "Average", "Good"], counts=[192, 597, 251], meaning="under 60")
    blend = models.BlendClassifier(
        members, models.blend.Pool(weights=[0.5, 0.5], offsets=[0] * 3), 0
    )
    return FinalModel.fit(
        Recipe("blend", blend, np.linspace(0, 1, 99)),
        models.SafeguardClassifier(),
        PAST,
        Schema(columns=COLUMNS),
        bands,
    )


@pytest.mark.parametrize(
    ("size", "places"), [("20%", 52), (0.2, 52), ("12,5 %", 33), (40, 40), (1, 1), (999, 260)]
)
def test_the_list_is_as_long_as_staff_can_reach(size, places):
    assert ListSettings(size=size).places(260) == places


@pytest.mark.parametrize("size", [0, "0%", "120%", 1.5, -3, "many"])
def test_a_size_that_is_neither_count_nor_share_is_refused(size):
    with pytest.raises(ValueError, match="count such as 40"):
        ListSettings(size=size)


@given(st.integers(0, 1000), st.integers(1, 30))
def test_each_course_gets_its_places_and_ties_ignore_row_order(seed, size):
    rng = np.random.default_rng(seed)
    risk, order = rng.choice([0.1, 0.5, 0.9], 260), rng.permutation(260)
    reach = ListSettings(size=size)
    ranks = rank_students(risk, CURRENT, COLUMNS, reach)
    shuffled = rank_students(risk[order], CURRENT.iloc[order], COLUMNS, reach)
    pd.testing.assert_frame_equal(ranks.iloc[order].reset_index(drop=True), shuffled)
    assert ranks["listed"].groupby(CURRENT["lab_group"]).sum().eq(size).all()
    assert (np.diff(risk[np.argsort(ranks["rank"])]) <= 0).all()


@pytest.mark.parametrize("size", ["20%", "7"])
def test_the_curve_grows_course_by_course_and_passes_through_the_list(size):
    bands = PAST[BAND].to_numpy()
    risk = (PAST["lab_group"] == "A") - PAST["homework"].to_numpy() / 200
    ranks = rank_students(risk.to_numpy(), PAST, COLUMNS, ListSettings(size=size))
    reach, sizes = (
        reach_of("", risk.to_numpy(), ranks, bands),
        list_sizes(1040, ranks["listed"].sum()),
    )
    assert reach.curve[sizes.index(ranks["listed"].sum())] == reach.caught
    assert np.diff(sizes).min() >= 10 and sizes[-1] == 1040
    longer = ListSettings(size="50%" if "%" in size else "70")
    listed = rank_students(risk.to_numpy(), PAST, COLUMNS, longer)["listed"]
    assert listed.equals(ranks["turn"] <= listed.sum())


@pytest.mark.parametrize(
    ("column", "own", "usual", "reason"),
    [
        ("prior_GPA", 2.0, 3.0, "Prior GPA: 2; typical of all: 3"),
        ("fee", np.nan, np.nan, "fee: missing; typical of all: missing"),
        ("fee", 2.001, 2.002, "fee: 2.001; typical of all: 2.002"),
        ("p", 2.6, 64.8, "Days: at or below 97% of classmates; typical of all: at or above 64%"),
        ("p", np.nan, 50.0, "Days: missing; typical of all: at or above 50%"),
    ],
)
def test_names_percentiles_and_close_values_read_plainly(column, own, usual, reason):
    wording = Schema(columns=COLUMNS, names={"p": f"Days{PERCENTILE}"}).worded(Wording())
    assert compared(column, own, usual, wording, "all").removesuffix(" of classmates") == reason


def test_rules_whose_few_risks_differ_by_fold_do_not_pass_for_drift(final):
    tree = models.BlendClassifier([models.TreeClassifier(max_depth=2)], random_state=0)
    recipe = Recipe("dt", tree, np.repeat([0.01, 0.02, 0.5], 300))
    rules = FinalModel.fit(recipe, models.SafeguardClassifier(), PAST, final.schema, final.bands)

    def verdict(table):
        risk = rules.watchlist(table, ListSettings(), Wording())["risk"]
        return rules.drift(table, risk, "main")[-1].verdict

    assert verdict(CURRENT) == "steady"
    assert verdict(CURRENT.assign(midterm=20.0, roll_calls=2.0, homework=30.0)) == "large"


def test_reasons_are_in_plain_words_and_real_units(final):
    student = final.typical.beside(CURRENT[:1][COLUMNS.predictors]).assign(
        roll_calls=4.0, homework=50.0, midterm=95.0
    )
    wording = Wording(names={"homework": "Homework"}, phrases={"roll_calls": "Attended {} of 12"})
    table = student.assign(**{STUDENT: "x"})
    reasons = final.watchlist(table, ListSettings(), wording).filter(like="reason_").iloc[0]
    assert reasons["reason_1"] == "Attended 4 of 12; typical of students not at risk: 10"
    assert reasons["reason_2"].startswith("Homework: 50; typical of students not at risk: 7")
    assert reasons["reason_3"].startswith("In their favour: midterm: 95;")


def test_a_blank_is_shown_as_missing_and_a_code_in_words():
    students, typical = (
        pd.DataFrame({"quiz": [np.nan], "debt": [1.0]}),
        pd.DataFrame({"quiz": [70.0], "debt": [0.0]}),
    )
    wording = Wording(phrases={"quiz": "Scored {}"}, values={"debt": {0: "no", 1: "yes"}})
    assert word_reasons(
        pd.DataFrame({"quiz": [2.0], "debt": [1.0]}), students, typical, wording
    ).iloc[0].tolist() == [
        "quiz: missing; typical of students not at risk: 70",
        "debt: yes; typical of students not at risk: no",
        "Nothing else sets this student apart",
    ]


def test_contributions_are_exact_for_a_model_that_adds_up():
    students, bands = PAST[["homework", "roll_calls"]], PAST[BAND] > 0
    model = LogisticRegression().fit(students, bands)
    typical = students * 0 + [75.0, 10.0]
    expected = (typical - students) * model.coef_[0]
    pd.testing.assert_frame_equal(contributions(model, students, typical), expected, atol=1e-6)


def test_replacing_the_three_reasons_moves_the_risk_far_more_than_three_random_columns(final):
    students = CURRENT[COLUMNS.predictors]
    added = contributions(final.model, students, final.typical.beside(students))
    [test] = faithfulness(
        final.model, students, {"reasons": added}, PAST[COLUMNS.predictors][:20], seed=0
    )
    assert test.top > 1.7 * test.random and test.low > 0


def test_only_unlisted_students_get_a_second_look_with_five_similar_outcomes(final):
    listing = final.watchlist(CURRENT, ListSettings(), Wording())
    second = listing[listing["second_look"]]
    assert len(second) and not second["listed"].any()
    assert (listing["safeguards"].ne("") == listing["second_look"]).all()
    assert second["similar_students"].str.fullmatch(r"((Bad|Average|Good)(; |$)){5}").all()


def test_second_looks_never_outnumber_the_list():
    risk, everyone = np.linspace(0.6, 0.9, 260), np.ones(260, bool)
    opinions = {"KNN": models.safeguard.Opinion(risk, everyone, everyone, *np.zeros((2, 260, 5)))}
    rank = partial(rank_students, table=CURRENT, columns=COLUMNS, reach=ListSettings())
    raised = concerns(opinions, rank, np.arange(260) < 10)["KNN"]
    assert raised[raised].index.tolist() == list(range(250, 260))


@pytest.mark.parametrize(("band", "listed"), [(NO_BAND, 2), ("Good", 4)])
def test_a_list_across_checkpoints_is_filled_by_models_and_not_by_silent_rules(band, listed):
    week = pd.DataFrame({"risk": [0.4, 0.1], "reason_1": ["Absent", NO_MORE]}).assign(
        band=band, listed=False, second_look=False, safeguards=""
    )
    merged = merge_lists({"7": week, "14": week}, ListSettings(size="4", per_course=False))
    assert merged["listed"].sum() == listed


def test_blank_is_typical_of_a_column_that_is_mostly_blank():
    students = pd.DataFrame({"late_fee": pd.array(["x"] + [None] * 9, dtype="str")})
    assert Typical(students, np.ones(10), None).beside(students)["late_fee"].isna().all()


def test_the_safeguards_audit_sets_them_beside_a_longer_list():
    bands, everyone = np.array([0, 0, 1, 0, 1, 0]), np.ones(6, bool)
    ranks = pd.DataFrame({"rank": range(1, 7), "listed": [True] + [False] * 5})
    raised = np.array([True, False, False, True, False, True])
    opinions = {
        "KNN": models.safeguard.Opinion(raised * 1.0, raised, everyone, *np.zeros((2, 6, 5)))
    }
    concerned = pd.DataFrame({"KNN": raised & ~ranks["listed"]})
    audit = recoveries(opinions, concerned, ranks, bands, np.array([0, 0, 1, 0, 1, 1]))[-1]
    assert (audit.places, audit.recovered, audit.false_alarms) == (2, 2, 0)
    assert (audit.by_longer_list, audit.misjudged_recovered) == (1, 1)


def test_calibration_error_is_the_weighted_gap_over_ten_bins():
    risk, at_risk = np.repeat([0.05, 0.95], [75, 25]), np.repeat([False, True, False], [75, 20, 5])
    calibration = calibration_of(risk, at_risk)
    assert calibration.error == pytest.approx(0.75 * 0.05 + 0.25 * 0.15)
    assert min(group.students for group in calibration.bins) >= 10


def test_the_naive_rule_takes_the_best_column_in_the_right_direction():
    rule = NaiveRule(PAST[["mobile_share", "homework", "lab_group"]], PAST[BAND].to_numpy())
    assert (rule.column, rule.order) == ("homework", "lowest")


def test_the_interval_of_an_auc_gain_agrees_with_the_bootstrap():
    at_risk, one, two = (
        (PAST[BAND] == 0).to_numpy(),
        -PAST["homework"].to_numpy(),
        -PAST["downloads"].to_numpy(),
    )
    draws = np.random.default_rng(0).integers(1040, size=(300, 1040))
    gains = [
        roc_auc_score(at_risk[rows], one[rows]) - roc_auc_score(at_risk[rows], two[rows])
        for rows in draws
    ]
    assert auc_gain(at_risk, one, two) == pytest.approx(
        np.quantile(gains, [0.025, 0.975]), abs=0.01
    )


def test_text_that_looks_like_a_formula_stays_text():
    table = pd.DataFrame({"=id": ["=1+1", "+a", "-b", "@c", "007"], "change": [-0.5] * 5})
    assert to_bytes(table, Path("a.csv")).decode().splitlines()[:3] == [
        "'=id,change",
        "'=1+1,-0.5",
        "'+a,-0.5",
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(to_bytes(table, Path("a.xlsx")))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=id", *table["=id"]]
    ]
    assert sheet["B2"].value == -0.5


def test_an_id_column_named_like_one_of_the_lists_own_is_kept(final):
    listing = final.watchlist(CURRENT[:3], ListSettings(), Wording())
    sheet = list_sheet(listing, Columns({"rank": "id"}))
    assert set(sheet["rank (yours)"]) == set(CURRENT["student_id"][:3])
    assert sheet["rank"].tolist() == [1, 2, 3]
