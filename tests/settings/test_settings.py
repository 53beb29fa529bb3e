import pytest

import forewarn
from forewarn.errors import InputError
from forewarn.models.registry import MODELS, check_options, variants
from forewarn.settings.parse import parse_settings
from forewarn.study.create import params_for
from forewarn.tables.choices import Choices
from forewarn.tables.propose import propose

TEMPLATE = (forewarn.TEMPLATE / "params.yaml").read_text()


def line_of(text):
    return TEMPLATE[: TEMPLATE.index(text)].count("\n") + 1


@pytest.mark.parametrize(
    ("typed", "mistyped", "message"),
    [
        ("test_share:", "test_shar:", r"no setting 'split.test_shar'. Did you mean 'test_share'\?"),
        ("seed:", "sede:", "no setting 'sede'"),
        (
            "    dropout:",
            "    droput:",
            r"no setting 'models.dnn.droput'. Did you mean 'dropout'\?",
        ),
        ("dropout: 0.1", "dropout: 1.5", "models.dnn.dropout: should be less than 1"),
        ("activation: relu", "activation: rleu", "should be 'relu', 'tanh' or 'sigmoid'"),
        ("  rho: 0.5\n", "  roh: 0.5\n", "no setting 'models.fusion.roh'"),
        ("models: [dnn,", "models: [dnnn,", r"'dnnn'.*Did you mean 'dnn'\?"),
        ("midterm: number", "midterm: numeric", "columns.midterm: should be"),
        ("  name: null", "  name: cart_3x", "champion.name needs 'cart_3x'"),
        ("    midterm: Midterm", "    midtrem: Midterm", r"Did you mean 'midterm'\?"),
        ("generators: [ctgan, cart]", "generators:", r"write \[\] for none"),
        ("  folds: 5", "\tfolds: 5", r"params.yaml, line \d+"),
        ("  folds: 5", "  folds: 5\n  folds: 4", r"line \d+: found duplicate key"),
        ("  terms: {}", "  terms: {spring: {strat: 2026-01-12}}", r"Did you mean 'start'\?"),
        ("  mapping: {}", "  mapping: {events: {fiel: a.csv}}", r"Did you mean 'file'\?"),
        ("cuts: [60, 80]", "cuts: 60,80", "outcome.cuts: .* square brackets"),
        ("cuts: [60, 80]", "cuts: [60, 80", f"line {line_of('cuts:')}: a bracket"),
        ("midterm: number", "midterm:number", f"line {line_of('midterm: number')}: .* colon"),
        ("  quizzes: number", "quizzes: number", "or above: .* indented alike"),
        ("test_share: 0.3", "test_share: 30%", "split.test_share: .* no %"),
        ("[3x, 5x]", "[3, 5]", "such as 3x"),
        ("allow: []", "allow: [midtrem]", r"checks.allow .*Did you mean 'midterm'\?"),
        ("format: 1", "format: 99", "newer forewarn"),
    ],
)
def test_a_mistyped_setting_is_named(typed, mistyped, message):
    assert typed in TEMPLATE
    with pytest.raises(InputError, match=message):
        check_options(parse_settings(TEMPLATE.replace(typed, mistyped, 1).encode()).models)


def test_settings_saved_on_windows_read_the_same():
    saved = TEMPLATE.replace("\n", "\r\n").encode("utf-8-sig")
    assert parse_settings(saved) == parse_settings(TEMPLATE.encode())


@pytest.mark.parametrize("name", MODELS)
def test_the_template_states_each_estimators_defaults(name):
    [built] = variants(name, parse_settings(TEMPLATE.encode()).models, seed=0)
    default = MODELS[name].estimator().get_params()
    assert built.get_params() | {"random_state": None} == default | {"random_state": None}


def test_awkward_headers_and_outcomes_survive_params_yaml(tmp_path, course):
    awkward = {"homework": "1", "quizzes": "a: b # c", "midterm": "No", "downloads": 'é "${x}"'}
    table = course.rename(columns=awkward).dropna(subset="final_score")
    table["final_score"] = table["final_score"].lt(60).map({True: "No", False: "Yes"})
    table.to_csv(tmp_path / "t.csv", index=False)
    proposal = propose(tmp_path / "t.csv", Choices("final_score", ["No"]))
    settings = parse_settings(params_for(tmp_path / "t.csv", proposal.settings, proposal.reasons))
    assert settings.columns == proposal.settings.columns
    assert set(awkward.values()) < set(settings.columns.predictors)
    assert settings.outcome.at_risk == ["No"]
