"""Whatever state a study is in, each page shows results or says what to do."""

import shutil

import pytest

from forewarn.dashboard import models_page, trust_page
from forewarn.dashboard.report import model_card
from forewarn.dashboard.results import Latest
from forewarn.dashboard.selection import UNMARKED, with_statuses
from forewarn.study import paths
from forewarn.study.history import LAST_GOOD, History
from forewarn.study.notes import Note, Notes
from forewarn.watchlist.sheet import KEY

from studies import forewarn, make_study, refusal


def test_every_part_of_models_and_trust_has_its_section_of_the_report(quick, words):
    report = Latest(quick)().report
    for part in {*models_page.PARTS, *trust_page.PARTS} - {"card"}:
        assert len(words(report.section(part))) > 40, part


def test_the_slider_counts_add_up(quick, words):
    audit = models_page._audit(Latest(quick)())
    for step in range(len(audit.sizes)):
        tiles = models_page.reach(audit, step)
        listed, caught, false_alarms, missed = (int(words(tile).split()[0]) for tile in tiles)
        assert (caught + false_alarms, caught + missed) == (listed, audit.at_risk)


def test_names_in_the_model_card_stay_text(words):
    card = model_card("- _a_ www.example.edu \\[b\\](c) <b>d</b> &amp;")
    assert words(card) == "_a_ www.example.edu [b](c) <b>d</b> &amp;"


def test_a_run_that_has_deleted_its_outputs_changes_nothing(study, shown):
    handle = Latest(study)().listing.index[0]
    pages = [("students",), ("student", handle), ("models",), ("trust",), ("trust", "card")]
    before = [shown(study, *address) for address in pages]
    for folder in (paths.PREPARED, paths.MODELS, paths.LISTS, paths.REPORTS):
        shutil.rmtree(study / folder)
    assert [shown(study, *address) for address in pages] == before
    assert "52 of 260" in before[0] and "Version v1" in before[3] and "misuse" in before[4]


def test_with_no_results_each_page_says_what_to_run(study, shown):
    History(study).git("update-ref", "-d", LAST_GOOD)
    for folder in (paths.PREPARED, paths.REPORTS):
        shutil.rmtree(study / folder)
    for name in ("students", "student", "models", "trust"):
        assert f"forewarn run {study}" in shown(study, name)


def test_a_withdrawn_version_leaves_an_open_dashboard(study, shown):
    latest = Latest(study)
    handle, stamp = latest().listing.index[0], latest.stamp()
    student = latest().listing["@student"].iloc[0]
    [raw] = (study / paths.RAW).iterdir()
    raw.write_text("".join(row for row in raw.read_text().splitlines(True) if student not in row))
    forewarn("forget", study, "--id", student, "--yes")
    assert latest.stamp() != stamp and not latest().has_list
    for address in (["students"], ["student", handle]):
        assert "withdrawn" in shown(study, *address)
    assert "How long should the list be?" in shown(study, "models")


def test_without_versions_it_reads_the_folder_and_keeps_the_list_during_a_run(study, shown):
    History(study).git("config", "forewarn.managed", "false")
    assert "keeps no versions" in shown(study, "trust")
    latest = Latest(study)
    assert len(latest().listing) == 260 and latest().name.startswith("list-")
    (study / paths.RUNNING).touch()
    (study / paths.SCORED).unlink()
    assert latest().has_list and len(latest().listing) == 260


def test_a_folder_that_is_no_study_is_refused(tmp_path):
    assert "not a study" in refusal("dashboard", tmp_path)


@pytest.mark.slow
def test_a_bare_table_with_only_its_list_made(tmp_path, course, shown):
    bare = course.drop(columns=["student_id", "term", "gender", "age_group"])
    study = make_study(tmp_path, bare)
    forewarn("run", study, "watchlist")
    latest = Latest(study)
    first = latest()
    handle = first.listing.index[0]
    assert "The student in row" in shown(study, "student", handle)
    assert all("forewarn run" in shown(study, name) for name in ("models", "trust"))
    Notes(study).add(Note(*first.listing[KEY].iloc[0], "contacted", "", "adviser-1", first.name))

    forewarn("run", study)
    assert with_statuses(latest())["status"][handle] == "contacted"
    assert "fairness could not be audited" in shown(study, "trust", "fairness")

    # The rows shift, so the note and the link would now be another student's.
    [raw] = (study / paths.RAW).iterdir()
    bare.drop(index=bare["final_score"].isna().idxmax()).to_csv(raw, index=False)
    forewarn("run", study, "watchlist")
    assert set(with_statuses(latest())["status"]) == {UNMARKED}
    assert "not on the latest list" in shown(study, "student", handle)

    bare.dropna(subset="final_score").to_csv(raw, index=False)
    forewarn("run", study)
    assert "forewarn score" in shown(study, "students")
    assert "too few current students" in shown(study, "trust")
