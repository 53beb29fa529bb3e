"""One student's story: the risk, the reasons, and the evidence for them."""

from typing import Any

import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from forewarn.dashboard import concepts, details, note_form, what_if
from forewarn.dashboard.parts import aside, card, chart, flags, percent, reason, score, table
from forewarn.dashboard.results import Results
from forewarn.dashboard.student import Student
from forewarn.models.registry import title
from forewarn.report.rule_words import worded
from forewarn.report.student_charts import activity_chart, risk_chart
from forewarn.watchlist.reasons import NO_MORE, REASON_COLUMNS

VALUES_COMPARED = 3
SAFEGUARDS = {"KNN": "Nearest students", "GRA": "Most alike overall", "KNN-GRA": "Both together"}


def layout(results: Results, handle: str) -> list[Any]:
    student = Student(results, handle)
    identifier, course, term = student.key
    where = [course and f"Course {results.course(course)}", term and f"Term {term}"]
    if "day" in student.entry:
        where.append(f"day {student.entry['day']} of the course")
    heading = [
        html.H1(f"Student {identifier}" if results.has_ids else f"The student in row {identifier}"),
        html.Span(" · ".join(filter(None, where)), className="note"),
        html.Button("Print", id="print", className="screen"),
    ]
    cards = [
        _risk(student),
        note_form.layout(student),
        *_over_time(student),
        *concepts.layout(student),
    ]
    if results.validated:
        cards += [_similar(student), _second_opinions(student), what_if.layout(student)]
    return [
        dcc.Store(id="student", data={"handle": handle, "version": results.name}),
        html.A("← All students", href="#students", className="screen"),
        html.Div(heading, className="heading"),
        html.Div(cards, className="story"),
        details.layout() if results.validated else None,
    ]


def _risk(student: Student) -> Component:
    entry, shown = student.entry, percent if student.results.validated else score
    facts = [f"Rank {entry['rank']:,} of {len(student.results.listing):,}."]
    if student.results.by_course:
        facts.append(f"In their course, {entry['course_rank']:,} of {student.class_size:,}.")
    if pd.notna(change := entry["risk_change"]):
        facts.append(f"It was {shown(entry['risk'] - change)} on the last list.")
    if pd.notna(silence := entry.get("days_since_activity")):
        facts.append(f"Days inactive: {silence:.0f}, as of day {entry['day']}.")
    figure = [
        html.Span(shown(entry["risk"]), id="risk", className="large"),
        html.Div([html.Div(flags(entry) or "Not on the list"), html.Small(" ".join(facts))]),
    ]
    reasons = [sentence for sentence in entry[REASON_COLUMNS] if sentence != NO_MORE] or [NO_MORE]
    return card(
        "Risk, and why" if student.results.validated else "Score, and why",
        html.Div(figure, className="risk"),
        html.Ol([html.Li(reason(sentence)) for sentence in reasons], className="reasons"),
        _as_of(student),
        _meaning(student),
    )


def _as_of(student: Student) -> Component | None:
    """Without this, a reason about silence could seem to contradict today's figure above it."""
    day, today = student.checkpoint_day, student.entry.get("day")
    if day is None or pd.isna(today) or day >= today:
        return None
    return aside(f"This goes by the records up to the end of day {day}, and by nothing later.")


def _meaning(student: Student) -> Component:
    if not student.results.validated:
        return html.P(student.entry["at_risk_means"], className="caution")
    bands, outcome = student.final.bands, student.columns.outcome
    meaning = student.wording.name(outcome) + bands.meaning.removeprefix(outcome)
    return aside(
        f"The risk is the model's estimate of the chance of this outcome: {meaning}. "
        f"It was so for {bands.counts[0] / sum(bands.counts):.0%} of past students. The "
        "reasons are what the model went by, and may not be causes."
    )


def _over_time(student: Student) -> list[Component]:
    activity, risks, cards = student.activity(), student.risks(), []
    width = "" if activity and risks else "across"
    if activity:
        figure = chart(activity_chart(*activity), "Weekly actions of the student and the class")
        cards.append(card("Activity, week by week", figure, kind=width))
    if risks:
        is_chance = student.results.validated
        name = "Risk" if is_chance else "Score"
        lines = risk_chart(*risks, is_chance=is_chance)
        figure = chart(lines, f"{name} of the student and the class on each list")
        cards.append(card(f"{name}, list by list", figure, kind=width))
    return cards


def _similar(student: Student) -> Component:
    outcomes, past = student.similar()
    columns = student.telling[:VALUES_COMPARED]
    at_risk = student.final.bands.names[0]

    def values(row: pd.Series) -> list[str]:
        return [student.shown(name, row[name]) for name in columns]

    rows: list[list[Any]] = [["This student", *values(student.values.iloc[0])]] * bool(columns)
    for outcome, (_, row) in zip(outcomes, past.iterrows(), strict=True):
        rows.append([f"● {outcome}" if outcome == at_risk else f"○ {outcome}", *values(row)])
    return card(
        "Similar past students",
        html.P(
            f"Of the {len(outcomes)} most similar, {outcomes.count(at_risk)} ended at risk (●)."
        ),
        table(
            ["Outcome", *map(student.wording.name, columns)],
            rows,
            "figures own-first" if columns else "",
        ),
    )


def _second_opinions(student: Student) -> Component:
    raised = student.entry["safeguards"].split(", ")
    rows = []
    for name, opinion in student.opinions.items():
        verdict = "Above average" if opinion.above_average[0] else "No concern"
        if name in raised:
            verdict = "◐ Take a second look"
        elif opinion.at_risk[0]:
            verdict = "● Likely at risk"
        rows.append([f"{SAFEGUARDS[name]} ({name})", percent(opinion.risk[0]), verdict])
    return card(
        "Second opinions", *_rule(student), table(["Safeguard", "Risk", "Verdict"], rows, "figures")
    )


def _rule(student: Student) -> list[Component]:
    if not student.at_main_checkpoint:
        return [aside(student.only_at_main("The tree's rules"))]
    found = student.rule()
    if not found:
        return [aside("This study trains no tree, so there is no rule to show.")]
    name, rule = found
    conditions = [
        worded(condition, student.wording, student.columns.predictors)
        for condition in rule.conditions
    ]
    return [
        html.P("\nand ".join(conditions) or "No rule divides the students", className="rule"),
        aside(
            f"This student fits that rule. Of {rule.students:,} past students who did, "
            f"{rule.shares[0]:.0%} were at risk. It comes from the {title(name)}."
        ),
    ]
