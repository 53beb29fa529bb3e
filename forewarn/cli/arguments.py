"""What users type. This module imports nothing slow, so that --help is instant."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

from forewarn import __version__


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="forewarn",
        description="Early warning of students at risk.",
        epilog="Begin with `forewarn demo`. `forewarn COMMAND --help` explains a command.",
    )
    parser.add_argument("--version", action="version", version=f"forewarn {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, **study: Any) -> ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.add_argument("study", type=Path, metavar="STUDY", help="the study's folder", **study)
        return sub

    command("demo", "make and run a study of a simulated course", nargs="?", default="demo-study")
    _init(command("init", "make a study from a table of past students, or an LMS's exports"))

    run = command("run", "bring a study up to date, and tag the result as a version")
    run.add_argument(
        "stages", nargs="*", metavar="STAGE", help="stop at these, such as champion or watchlist"
    )
    run.add_argument(
        "--as-of", type=_date, metavar="DATE", help="replay a past day, such as 2026-10-12"
    )
    _dask(run)

    score = command("score", "rank the students in a new file, with reasons")
    score.add_argument("file", type=Path, metavar="FILE", help="one row a student, as in the study")
    score.add_argument("--out", type=Path, required=True, help="the list, .csv or .xlsx")
    score.add_argument("--size", help="students to list, such as 40 or 20%% (default: list.size)")
    score.add_argument("--version", help="use this version's model, such as v2")
    _reading(score)

    synthesize = command("synthesize", "write synthetic students that resemble the past ones")
    synthesize.add_argument("--rows", type=_between(1, 1_000_000), required=True, metavar="N")
    synthesize.add_argument("--out", type=Path, required=True, help=".csv or .xlsx")
    synthesize.add_argument(
        "--generator", choices=["cart", "ctgan"], default="cart", help="default: cart"
    )

    _operations(command)

    stage = commands.add_parser("stage", help="run one stage here; dvc.yaml calls this")
    stage.add_argument("name")
    stage.add_argument("arguments", nargs="*")
    return parser


def _init(init: ArgumentParser) -> None:
    several: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    init.add_argument(
        "--data",
        type=Path,
        required=True,
        help="CSV, TSV, Excel, ODS, Parquet, SPSS or Stata; with --lms, a folder",
    )
    who = init.add_argument_group("who is at risk")
    who.add_argument("--target", metavar="COLUMN", help="the outcome")
    who.add_argument("--at-risk", metavar="VALUE", help="outcomes that mean at risk", **several)
    who.add_argument(
        "--cuts", help="for a score: such as 60,80, or mean or quartile; the lowest band is at risk"
    )
    who.add_argument(
        "--blank-outcome",
        choices=["at_risk", "drop"],
        type=lambda word: word.replace("-", "_"),
        help="what a blank outcome in a closed term means",
    )
    init.add_argument(
        "--rules",
        type=Path,
        metavar="FILE",
        help="a teacher's rules; with no past students, they alone make the list",
    )
    roles = init.add_argument_group("columns (the rest are worked out, and can be corrected)")
    roles.add_argument("--id", metavar="COLUMN", help="names the student in lists")
    roles.add_argument("--course", metavar="COLUMN", help="each course gets its own list")
    roles.add_argument("--term", metavar="COLUMN", help="models are tested on the latest")
    roles.add_argument("--exclude", metavar="PATTERN", help="leave these columns out", **several)
    roles.add_argument("--protected", metavar="COLUMN", help="audit, never predict", **several)
    terms = init.add_argument_group("terms")
    terms.add_argument("--term-order", metavar="TERM", help="the terms, earliest first", **several)
    terms.add_argument(
        "--open-term", dest="open_terms", metavar="TERM", help="a term still running", **several
    )
    _exports(init, several)
    _reading(init)


def _exports(init: ArgumentParser, several: dict[str, Any]) -> None:
    lms = init.add_argument_group("an LMS's exports (it asks for what it needs)")
    systems = ["oulad", "moodle", "canvas", "blackboard", "brightspace", "xapi", "mapped"]
    lms.add_argument("--lms", dest="system", type=str.lower, choices=systems, help="which LMS")
    lms.add_argument("--day", type=_between(0, 1000), metavar="N", help="of the course, to warn on")
    lms.add_argument(
        "--pass-mark", type=float, metavar="N", help="a final grade below it is at risk"
    )
    lms.add_argument("--start", metavar="[TERM=]DATE", help="the first day of teaching", **several)
    lms.add_argument("--end", metavar="[TERM=]DATE", help="the term's last day", **several)
    lms.add_argument("--year", type=_between(1990, 2200), help="of a --start given without one")
    lms.add_argument(
        "--date-order", choices=["day-first", "month-first"], help="of a date like 3/4/26"
    )
    lms.add_argument(
        "--known", metavar="ITEM[=DAY]", help="an undated item marked by then", **several
    )
    lms.add_argument("--out-of", metavar="ITEM=N", help="an item's full marks", **several)
    lms.add_argument("--ignore", metavar="ID", help="a staff or test account", **several)
    lms.add_argument(
        "--mapping", type=Path, metavar="FILE", help="for mapped: each table's columns"
    )


def _operations(command: Callable[[str, str], ArgumentParser]) -> None:
    _port(command("dashboard", "serve the list and the models to advisers"), 8050)
    _port(command("ui", "open the Prefect UI on the study's runs"), 4200)

    schedule = command("schedule", "run a study on a timetable, until stopped")
    schedule.add_argument("--cron", required=True, metavar="EXPR", help="such as '0 6 * * 1'")
    schedule.add_argument("--timezone", help="such as Europe/Lisbon (default: this machine's)")
    schedule.add_argument(
        "--notify", metavar="TYPE/NAME", help="a Prefect block to tell of failures"
    )
    _dask(schedule)
    _port(schedule, 0)

    versions = command("versions", "list a study's versions, or compare two")
    versions.add_argument("compared", nargs="*", metavar="VERSION", help="two, such as v1 v2")
    checkout = command("checkout", "copy out the exact files of a version")
    checkout.add_argument("version", metavar="VERSION", help="such as v3")
    checkout.add_argument("--to", type=Path, required=True, metavar="FOLDER", help="a new folder")

    forget = command("forget", "erase one student, or old versions, from the study's history")
    what = forget.add_mutually_exclusive_group(required=True)
    what.add_argument("--id", dest="student", metavar="ID", help="the student to erase")
    what.add_argument(
        "--older-than", type=_between(0, 36_500), metavar="DAYS", help="a retention period"
    )
    forget.add_argument("--exact", action="store_true", help="007 and 7 are two students")
    forget.add_argument("--yes", action="store_true", help="do not ask before deleting")


def _port(parser: ArgumentParser, default: int) -> None:
    parser.add_argument(
        "--port",
        type=_between(0, 65_535),
        default=default,
        metavar="N",
        help=f"default: {default or 'any free one'}",
    )


def _dask(parser: ArgumentParser) -> None:
    parser.add_argument("--dask", metavar="ADDRESS", help="run the stages on this Dask scheduler")


def _reading(parser: ArgumentParser) -> None:
    reading = parser.add_argument_group("reading the file")
    reading.add_argument("--sheet", help="of a workbook with several")
    reading.add_argument("--encoding", help="such as cp1252, if accents come out wrong")
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    reading.add_argument(
        "--missing", action="append", default=[], metavar="WORD", help="one more word for a blank"
    )


def _between(low: int, high: int) -> Callable[[str], int]:
    def whole_number(typed: str) -> int:
        if not typed.isdecimal() or not low <= int(typed) <= high:
            raise ArgumentTypeError(f"should be a whole number from {low} to {high}")
        return int(typed)

    return whole_number


def _date(typed: str) -> date:
    try:
        return date.fromisoformat(typed)
    except ValueError:
        raise ArgumentTypeError("should be a date as year-month-day, such as 2026-10-12") from None
