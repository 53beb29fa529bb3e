"""Simulated Moodle exports for one term of one course. No real student is in them."""

import csv
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import numpy as np

LENGTH = 84
PASS_MARK = 50
ITEMS = {"Quiz: Quiz 1": 12, "Assignment: Essay": 26, "Quiz: Quiz 2": 47, "Assignment: Project": 75}
"""Each item, out of 100, with the day on which it is marked."""

LOG_HEADERS = [
    *("Time", "User full name", "Affected user", "Event context", "Component", "Event name"),
    *("Description", "Origin", "IP address"),
]
PAGES = [
    ("Course: Simulated", "System", "Course viewed", "viewed the course with id '7'"),
    ("File: Slides", "File", "Course module viewed", "viewed the 'resource' activity"),
    ("Forum: Help", "Forum", "Discussion viewed", "has viewed the discussion with id '3'"),
    ("Quiz: Practice", "Quiz", "Course module viewed", "viewed the 'quiz' activity"),
]


def write_term(
    folder: Path,
    start: date,
    through: int = LENGTH,
    *,
    since: int = 0,
    outcomes: bool = True,
    students: int = 120,
) -> None:
    """Write a log of the days `since` to `through`, and the gradebook downloaded on the last.

    The start date seeds the class, so later exports of one term extend the earlier ones. With
    `outcomes` the gradebook has a course total, which before the end is a running one.
    """
    rng = np.random.default_rng(start.toordinal())
    effort = rng.normal(size=students)
    # The least engaged drift away, each from a day of their own.
    stops = np.where(effort < -0.9, rng.integers(10, 60, students), LENGTH + 1)
    days = np.arange(LENGTH + 1)
    actions = rng.poisson(0.6 * np.exp(0.6 * effort)[:, None] * (days < stops[:, None]))
    marks = np.clip(62 + 12 * effort[:, None] + rng.normal(0, 12, (students, len(ITEMS))), 0, 100)
    marks = np.where(np.array(list(ITEMS.values())) < stops[:, None], marks.round(), np.nan)
    numbers = [start.toordinal() % 10_000 * 1_000 + n for n in range(students)]

    rows = []
    for day in days[: through + 1]:
        noon = datetime.combine(start + timedelta(days=int(day)), time(12))
        today = [(noon, "Simulated Teacher", 2, *PAGES[0][:3], "viewed the grading table")]
        for student in np.repeat(np.arange(students), actions[:, day]):
            moment = noon + timedelta(minutes=int(rng.integers(-240, 600)))
            number, page = numbers[student], PAGES[rng.integers(len(PAGES))]
            today.append((moment, f"Simulated Student{number}", number, *page))
        rows += today if day >= since else []

    folder.mkdir(parents=True, exist_ok=True)
    log = [
        [
            *(f"{moment.day}/{moment:%m/%y, %H:%M}", name, "-", *page),
            *(f"The user with id '{number}' {action}.", "web", "192.0.2.1"),
        ]
        for moment, name, number, *page, action in sorted(rows, reverse=True)
    ]
    _write(folder / f"log day {through}.csv", [LOG_HEADERS, *log])

    marked = np.array(list(ITEMS.values())) <= through
    downloaded = datetime.combine(start + timedelta(days=through), time(23), UTC)
    book = [
        [
            *("First name", "Last name", "ID number", "Institution", "Department", "Email address"),
            *(f"{title} (Real)" for title in ITEMS),
            *("Course total (Real)", "Last downloaded from this course"),
        ]
    ]
    for number, own in zip(numbers, np.where(marked, marks, np.nan), strict=True):
        total = np.nansum(own) / marked.sum() if outcomes and marked.any() else np.nan
        book.append(
            [
                *("Simulated", f"Student{number}", f"S{number}", "", "", f"s{number}@example.edu"),
                *("-" if np.isnan(mark) else f"{mark:.2f}" for mark in [*own, total]),
                int(downloaded.timestamp()),
            ]
        )
    _write(folder / f"grades day {through}.csv", book)


def _write(path: Path, rows: list[list]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
