import polars as pl
import pytest

from forewarn.errors import InputError
from forewarn.knowledge.features import features_for
from forewarn.knowledge.parse import parse_rules
from forewarn.lms.model import gather

RECORDS = gather(
    {
        "assessments": [pl.LazyFrame({"item": ["Quiz 1", "quiz 1", "Essay A"]})],
        "events": [pl.LazyFrame({"kind": ["Forum", None]})],
    }
)


def allowed(name, finished):
    return name in features_for(parse_rules(f"AtRisk :- {name} < 5."), RECORDS, finished=finished)


@pytest.mark.parametrize("name", ["mark_in_quiz_1_percentile", "actions_in_forum", "actions"])
def test_a_feature_of_the_records_is_allowed(name):
    assert allowed(name, finished=True) and allowed(name, finished=False)


@pytest.mark.parametrize("name", ["mark_in_quiz_2", "mark_in_essay_b", "actions_in_wiki"])
def test_another_label_may_be_to_come_only_while_the_term_runs(name):
    assert allowed(name, finished=False)
    with pytest.raises(InputError, match=f"line 1: '{name}' names no item"):
        allowed(name, finished=True)


@pytest.mark.parametrize(
    "name", ["mark_in_qiuz_2", "mark_in_quiz_1_percentil", "actions_in_forums"]
)
def test_a_slip_is_refused_in_a_running_term_too(name):
    with pytest.raises(InputError, match="Did you mean"):
        allowed(name, finished=False)
