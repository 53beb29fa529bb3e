import io

import pandas as pd

from forewarn.dashboard.app import page
from forewarn.dashboard.results import Latest
from forewarn.dashboard.selection import UNMARKED, Selection, with_statuses
from forewarn.dashboard.students_page import export
from forewarn.study.notes import Note, Notes
from forewarn.watchlist.sheet import KEY


def test_filters_search_and_order(quick):
    listing = with_statuses(Latest(quick)())
    assert Selection().of(listing)["rank"].is_monotonic_increasing
    assert Selection(order="Lowest risk").of(listing)["risk"].is_monotonic_increasing
    assert len(Selection("listed").of(listing)) == 52
    assert not Selection("second_look").of(listing)["listed"].any()
    wanted = listing["@student"].iloc[100]
    assert Selection(search=f" {wanted.lower()} ").of(listing)["@student"].tolist() == [wanted]
    by_reason = Selection(search="midterm").of(listing).filter(like="reason_")
    assert len(by_reason) and all("midterm" in " ".join(row).lower() for row in by_reason.values)
    assert Selection(search=".*(", order="Student").of(listing).empty


def test_where_each_course_has_its_own_places_the_pages_say_so(quick, words):
    results = Latest(quick)()
    assert "own places" not in words(page(results, "students"))
    listing = results.listing
    listing["@course"] = ["Art", "Law"] * (len(listing) // 2)
    listing["course_rank"] = listing.groupby("@course").cumcount() + 1
    assert "Each course has its own places" in words(page(results, "students"))


def test_the_latest_note_gives_the_status_and_all_are_exported_as_text(study):
    results = Latest(study)()
    key = results.listing[KEY].iloc[3].tolist()
    Notes(study).add(Note(*key, "follow up", "=1+1", "adviser-1", "an earlier list"))
    Notes(study).add(Note(*key, "contacted", "", "adviser-2", "an earlier list"))
    listing = with_statuses(results)
    assert Selection(status="follow up").of(listing).empty
    assert len(Selection(status=UNMARKED).of(listing)) == len(listing) - 1

    chosen = Selection(status="contacted")
    sheet = pd.read_excel(io.BytesIO(export(results, "list.xlsx", chosen)), engine="openpyxl")
    assert sheet[["student_id", "status"]].to_numpy().tolist() == [[key[0], "contacted"]]
    notes = pd.read_csv(io.BytesIO(export(results, "notes.csv", chosen)))
    assert notes["note"][0] == "'=1+1" and notes["author"].tolist() == ["adviser-1", "adviser-2"]
