"""A study's rules file is never missed, or ignored, in silence."""

import re
import shutil

import pytest

from forewarn import TEMPLATE
from forewarn.errors import InputError
from forewarn.flows.session import check_rules_file
from forewarn.knowledge.starter import blank_rules
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.study.upgrade import upgrade

from studies import set_params


@pytest.fixture
def folder(tmp_path):
    for path in (paths.PARAMS, paths.PIPELINE):
        shutil.copy(TEMPLATE / path, tmp_path)
    return tmp_path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_rules_that_no_model_uses_are_pointed_out(folder, encoding):
    blank = blank_rules(["midterm"]).decode()
    (folder / paths.RULES).write_text(blank + "AtRisk :- midterm < 50.", encoding)
    assert check_rules_file(Workspace(folder)) == []
    set_params(folder, {"candidates.taught": []})
    (alert,) = check_rules_file(Workspace(folder))
    assert "candidates.taught" in alert
    (folder / paths.RULES).write_text(blank, encoding)
    assert check_rules_file(Workspace(folder)) == []


@pytest.mark.parametrize("changes", [{}, {"candidates.taught": [], "outcome.history": False}])
def test_a_missing_rules_file_is_refused_where_it_is_needed(folder, changes):
    set_params(folder, changes)
    with pytest.raises(InputError, match=r"rules\.txt does not exist"):
        check_rules_file(Workspace(folder))


def test_a_study_from_before_rules_needs_none_once_upgraded(folder):
    params = folder / paths.PARAMS
    params.write_text(re.sub(r"  taught: .*\n", "", params.read_text()))
    upgrade(Workspace(folder))
    assert Workspace(folder).settings.candidates.taught == []
    assert check_rules_file(Workspace(folder)) == []
