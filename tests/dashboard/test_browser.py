import re
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd
import pytest
from playwright.sync_api import expect

from forewarn.dashboard import models_page, trust_page
from forewarn.dashboard.access import SECRET_HEADER, USER_HEADER
from forewarn.study.notes import Notes

from studies import copy_study, forewarn, free_port, make_study, printed, running, set_params

pytestmark = pytest.mark.slow

expect.set_options(timeout=60_000)
MARKUP = "<img src=x> **[a](b)**"


@pytest.fixture
def asked(page):
    """All that the page asks for. An error in its console, such as a blocked request, fails."""
    requests, errors = [], []
    page.set_default_timeout(60_000)
    page.on("request", lambda request: requests.append(request))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    yield requests
    assert not errors


def status(url, method="GET"):
    try:
        return build_opener(ProxyHandler({})).open(Request(url, method=method)).status
    except HTTPError as error:
        return error.code


def sheets_of_paper(page, paper):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper)))


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("the keyboard never reached it")


def test_an_advisers_path_and_a_note_that_outlives_a_crash(study, serve, page, asked, tmp_path):
    rows = page.locator(".students tbody tr")
    with serve(study) as address:
        page.goto(address)
        expect(page.locator("#count")).to_have_text("1 to 25 of 260")
        assert "token" not in page.url
        page.get_by_text("May need support (52)").click()
        expect(page.locator("#count")).to_have_text("1 to 25 of 52")
        page.click("#next")
        expect(page.locator("#count")).to_have_text("26 to 50 of 52")
        student = rows.first.locator("a").inner_text()
        rows.first.locator("a").click()
        expect(page.locator("h1")).to_have_text(f"Student {student}")

        expect(page.locator("#would-say")).to_contain_text(page.inner_text("#risk"))
        page.get_by_role("slider").first.press("End")
        expect(page.locator("#would-say")).to_contain_text("the model would say")
        page.click("#reset")
        expect(page.locator("#would-say")).to_contain_text("own values")

        page.click("#save")
        expect(page.locator("#saved")).to_contain_text("Choose one")
        page.get_by_text("Follow up").click()
        page.fill("#note", MARKUP)
        page.click("#save")
        expect(page.locator("#history p")).to_have_text(MARKUP)
        expect(page.locator("#note")).to_have_value("")

        page.get_by_text("All students").click()
        expect(page.locator("#count")).to_have_text("26 to 50 of 52")
        expect(rows.first).to_contain_text("Follow up")
        with page.expect_download() as download:
            page.get_by_text("These students (CSV)").click()
        assert len(pd.read_csv(download.value.path())) == 52
        page.goto("about:blank")
    assert student not in (tmp_path / "dashboard.log").read_text()
    assert not any(student in request.url for request in asked)

    with serve(study) as address:
        page.goto(address)
        page.fill("#search", student)
        expect(rows).to_have_count(1)
        rows.locator("a").click()
        expect(page.locator("#history")).to_contain_text("on list v1")
        expect(page.locator("#history p")).to_have_text(MARKUP)
        page.goto("about:blank")


def test_every_page_asks_only_its_own_host_and_only_with_the_token(demo, serve, page, asked):
    with serve(demo) as address:
        page.goto(address)
        page.locator(".students a").first.click()
        expect(page.get_by_text("It comes from the graft")).to_be_visible()
        page.click("#more")
        expect(page.locator("#details .main-svg").first).to_be_visible()
        page.get_by_role("link", name="Models").click()
        page.locator("#size").get_by_role("slider").press("End")
        expect(page.locator("#reach")).to_contain_text("100% of those at risk")
        for name, parts in (("models", models_page.PARTS), ("trust", trust_page.PARTS)):
            page.click(f".pages [href='#{name}']")
            for part in parts:
                page.click(f".parts [href='#{name}/{part}']")
                expect(page.locator(f"[href='#{name}/{part}'][aria-current=true]")).to_be_visible()
                charts = page.locator("figure").count()
                expect(page.locator("figure:has(.main-svg)")).to_have_count(charts)
        page.goto("about:blank")
        origin = address.partition("?")[0]
        routes = {(request.url, request.method) for request in asked if request.url != address}
        assert len(routes) > 10 and all(url.startswith(origin) for url, _ in routes)
        assert {status(*route) for route in routes} == {403}


def test_on_a_phone_the_list_and_a_student_fit_the_screen(quick, serve, page, asked):
    page.set_viewport_size({"width": 380, "height": 800})
    with serve(quick) as address:
        page.goto(address)
        reason = page.locator(".students td:nth-last-child(2)").first.bounding_box()
        assert reason["x"] + reason["width"] <= 380
        assert page.evaluate("document.documentElement.scrollWidth") == 380
        page.locator(".students a").first.click()
        expect(page.locator("#would-say")).to_contain_text("own values")
        assert page.evaluate("document.documentElement.scrollWidth") == 380
        page.goto("about:blank")


def test_it_works_by_keyboard_alone(study, serve, page, asked):
    with serve(study) as address:
        page.goto(address)
        tab_to(page, page.get_by_role("radio").first)
        page.keyboard.press("ArrowRight")
        expect(page.locator("#count")).to_have_text("1 to 25 of 52")
        tab_to(page, page.locator(".students a").first)
        page.keyboard.press("Enter")
        tab_to(page, page.locator("#mark input").first)
        page.keyboard.press("Space")
        tab_to(page, page.locator("#note"))
        page.keyboard.type("Rang.")
        tab_to(page, page.locator("#save"))
        page.keyboard.press("Enter")
        expect(page.locator("#saved")).to_have_text("Saved.")
        tab_to(page, page.locator("#more"))
        page.keyboard.press("Enter")
        expect(page.locator("#details")).to_contain_text("SHAP beside LIME")
        page.goto("about:blank")
    assert [(note.status, note.note) for note in Notes(study).all()] == [("contacted", "Rang.")]


def test_a_finished_run_appears_by_itself_and_spares_a_draft(study, serve, page, asked):
    with serve(study) as address:
        page.goto(address)
        page.locator(".students a").nth(20).click()
        expect(page.locator(".risk")).to_contain_text("May need support")
        page.fill("#note", "Half a thought")
        set_params(study, {"list.size": "5"})
        forewarn("run", study)
        expect(page.locator("#version")).to_contain_text("v2")
        expect(page.locator(".risk")).not_to_contain_text("May need support")
        expect(page.locator("#note")).to_have_value("Half a thought")
        page.goto("about:blank")


def test_ids_columns_and_categories_are_shown_as_text(tmp_path, course, serve, page, asked):
    course = course.assign(
        student_id=course["student_id"] + MARKUP, lab_group=course["lab_group"] + MARKUP
    )
    study = make_study(tmp_path, course.rename(columns={"midterm": MARKUP}))
    forewarn("run", study)
    with serve(study) as address:
        page.goto(address)
        page.locator(".students a").first.click()
        expect(page.locator("h1")).to_contain_text(MARKUP)
        page.click("#more")
        expect(page.locator("#details .ytick", has_text=MARKUP)).to_have_count(1)
        for part in ("models/rules", "models/columns", "trust/card"):
            assert not page.locator("main img, main strong, main a[href=b]").count()
            page.evaluate("part => location.hash = part", part)
            expect(page.locator(f"[href='#{part}'][aria-current=true]")).to_be_visible()
            expect(page.locator(".report")).to_contain_text(MARKUP)
        page.goto("about:blank")


def test_a_student_with_both_charts_and_long_notes_prints_on_one_page(
    weekly, serve, page, asked, tmp_path
):
    with serve(copy_study(weekly, tmp_path)) as address:
        page.goto(address)
        page.locator(".students a").first.click()
        expect(page.locator("figure:has(.main-svg)")).to_have_count(2)
        page.get_by_text("Contacted").click()
        for count in range(1, 5):
            page.fill("#note", "A long talk. " * 200)
            page.click("#save")
            expect(page.locator("#history li")).to_have_count(count)
        assert [sheets_of_paper(page, paper) for paper in ("A4", "Letter")] == [1, 1]
        page.goto("about:blank")


def test_the_documented_server_command_serves_a_team(study, page, asked, tmp_path):
    port, secret, log = free_port(), "s" * 32, tmp_path / "waitress.log"
    command = (f"--listen=127.0.0.1:{port}", "--call", "forewarn.dashboard.wsgi:behind_proxy")
    settings = {"FOREWARN_STUDY": str(study), "FOREWARN_PROXY_SECRET": secret}
    with running("waitress-serve", *command, log=log, **settings):
        address = printed(log, r"Serving on (\S+)\n")[1]
        assert status(address) == 403
        page.set_extra_http_headers({SECRET_HEADER: secret, USER_HEADER: "adviser-1"})
        page.goto(address)
        page.locator(".students a").first.click()
        page.get_by_text("Contacted").click()
        page.click("#save")
        expect(page.locator("#history")).to_contain_text("adviser-1")
        page.goto("about:blank")
