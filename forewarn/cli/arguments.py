"""What users type. This module imports nothing slow, so that --help is instant."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from forewarn import __version__


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="forewarn", description="Early warning of students at risk.")
    parser.add_argument("--version", action="version", version=f"forewarn {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, **study: Any) -> ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.add_argument("study", type=Path, metavar="STUDY", help="the study's folder", **study)
        return sub

    command("demo", "make and run a study of a simulated course", nargs="?", default="demo-study")
    _init(command("init", "make a study from a table of past students"))

    run = command("run", "bring a study up to date, and tag the result as a version")
    run.add_argument(
        "stages", nargs="*", metavar="STAGE", help="stop at these, such as champion or watchlist"
    )

    score = command("score", "rank the students in a new file, with reasons")
    score.add_argument("file", type=Path, metavar="FILE")
    score.add_argument("--out", type=Path, required=True, help="the list, .csv or .xlsx")
    score.add_argument("--size", help="students to list, such as 40 or 20%% (default: list.size)")
    score.add_argument("--version", help="use this version's model, such as v2")
    _reading(score)

    synthesize = command("synthesize", "write made-up students that resemble the past ones")
    synthesize.add_argument("--rows", type=_rows, required=True, metavar="N")
    synthesize.add_argument("--out", type=Path, required=True, help=".csv or .xlsx")
    synthesize.add_argument("--generator", choices=["cart", "ctgan"], default="cart")

    stage = commands.add_parser("stage", help="run one stage here; dvc.yaml calls this")
    stage.add_argument("name")
    stage.add_argument("arguments", nargs="*")
    return parser


def _init(init: ArgumentParser) -> None:
    several: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    init.add_argument(
        "--data", type=Path, required=True, help="CSV, TSV, XLSX, ODS, Parquet, SPSS or Stata"
    )
    who = init.add_argument_group("who is at risk")
    who.add_argument("--target", required=True, metavar="COLUMN", help="the outcome")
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
    roles = init.add_argument_group("columns (the rest are worked out, and can be corrected)")
    for role in ("id", "course", "term"):
        roles.add_argument(f"--{role}", metavar="COLUMN")
    roles.add_argument("--exclude", metavar="PATTERN", help="leave these columns out", **several)
    roles.add_argument("--protected", metavar="COLUMN", help="audit, never predict", **several)
    terms = init.add_argument_group("terms")
    terms.add_argument("--term-order", metavar="TERM", help="the terms, earliest first", **several)
    terms.add_argument(
        "--open-term", dest="open_terms", metavar="TERM", help="a term still running", **several
    )
    _reading(init)


def _reading(parser: ArgumentParser) -> None:
    reading = parser.add_argument_group("reading the file")
    reading.add_argument("--sheet", help="of a workbook with several")
    reading.add_argument("--encoding", help="such as cp1252, if accents come out wrong")
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    reading.add_argument(
        "--missing", action="append", default=[], metavar="WORD", help="one more word for a blank"
    )


def _rows(typed: str) -> int:
    if not typed.isdecimal() or not 1 <= int(typed) <= 1_000_000:
        raise ArgumentTypeError("should be a whole number from 1 to 1000000")
    return int(typed)
