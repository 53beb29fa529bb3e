from dataclasses import replace

import pytest

from forewarn.report.conclusion import conclude
from forewarn.report.findings import gather
from forewarn.report.pages import model_card, report_html
from forewarn.report.rule_words import worded
from forewarn.settings.watchlist import Wording
from forewarn.study.store import Workspace

MARKUP = '<img src=x onerror="document.title=1"></script><b>'


@pytest.fixture
def findings(demo):
    return gather(Workspace(demo))


def with_verdict(findings, verdict):
    listing = findings.audit.listing.model_copy(update={"verdict": verdict})
    return replace(findings, audit=findings.audit.model_copy(update={"listing": listing}))


def test_the_report_opens_with_the_conclusion_and_names_no_student(demo):
    page = (demo / "reports/report.html").read_text()
    text = page[: page.index("</main>")]
    assert (
        text.index("would have held")
        < text.index("At risk means final_score below 60: 192 of 1,040")
        < text.index("<h2>")
    )
    assert "confirm by when each predictor is known" in text
    assert "SIM0" not in page and "no leak" not in text.lower()


def test_it_says_plainly_when_the_model_is_no_better_than_the_naive_rule(findings):
    assert "no better" not in conclude(findings).headline
    assert "no better than a rule" in conclude(with_verdict(findings, "no better")).headline


def test_a_small_class_leads_with_cross_validation(findings):
    small = replace(findings, split=findings.split.model_copy(update={"can_rank": False}))
    conclusion = conclude(with_verdict(small, "too few to tell"))
    assert "too small to tell" in conclusion.headline
    assert "cross-validation" in conclusion.points[1] and "cannot be ranked" in conclusion.points[1]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("fees_paid is 0", "Fees paid is no"),
        ("fees_paid is not 0 or 1", "Fees paid is not no or yes"),
        ("fees_paid is 1 or more", "Fees paid is 1 or more"),
        ("highest_education is A_level or 1", "Highest education is A_level or 1"),
    ],
)
def test_a_rule_has_the_words_of_the_reasons(condition, words):
    assert worded(condition, Wording(values={"fees_paid": {"0": "no", "1": "yes"}})) == words


def test_the_model_card_has_its_sections(findings):
    headings = [line[3:] for line in model_card(findings).splitlines() if line.startswith("## ")]
    assert headings == [
        "Purpose and misuse",
        "Data version",
        "Population",
        "Results",
        "Fairness",
        "Limits",
    ]


@pytest.mark.slow
def test_in_a_browser_every_chart_draws_offline_and_users_text_stays_text(findings, page, tmp_path):
    wording = findings.settings.wording.model_copy(update={"names": {"midterm": MARKUP}})
    settings = findings.settings.model_copy(update={"title": MARKUP, "wording": wording})
    bands = findings.bands.model_copy(update={"names": [MARKUP, "<i>b</i>", "1"]})
    hostile = replace(findings, settings=settings, bands=bands)
    (tmp_path / "report.html").write_text(report_html(hostile))
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    page.locator("#drivers details .main-svg").first.wait_for()

    assert page.locator("figure:has(.main-svg)").count() == page.locator("figure").count() > 10
    assert page.locator("h1").inner_text() == MARKUP and page.locator("main img").count() == 0
    assert page.locator("svg text", has_text="<i>b</i>").count()
    assert (len(requests), errors) == (1, [])
    assert "\\<img" in model_card(hostile)
