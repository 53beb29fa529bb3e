"""xAPI statements: JSON Lines, a JSON array or a record store's answer, gzipped or not."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from forewarn.errors import InputError
from forewarn.lms.log import LOG_SCHEMA, Log, days_in, disguise

SUFFIXES = {".json", ".jsonl", ".ndjson", ".gz"}
VOIDED = "http://adlnet.gov/expapi/verbs/voided"

type Statement = dict[str, Any]


def read_xapi(path: Path, file: str) -> Log:
    """The statements in `path`, which messages call `file`."""
    rows, voided = [], set()
    for number, statement in enumerate(_statements(path, file), 1):
        try:
            if statement["verb"]["id"] == VOIDED:
                voided.add(statement["object"]["id"])
                continue
            row = _row(statement)
        except KeyError, TypeError, AttributeError:
            raise InputError(
                f"{file}, statement {number}: it lacks an actor, a verb or an object in the form "
                "that xAPI sets. Export the statements again, or any other log as CSV."
            ) from None
        if row[0] is None:
            raise InputError(
                f"{file}, statement {number}: it has neither timestamp nor stored, so its day is "
                "not known. Export the statements from the record store, which adds them."
            )
        rows.append((number, *(cell if cell is None else str(cell) for cell in row), False))
    if not rows and not voided:
        raise InputError(f"{file} has no statements. Export them again, or remove the file.")
    log = pl.DataFrame(rows, schema=LOG_SCHEMA, orient="row")
    log = log.with_columns(resource=disguise(log["resource"]))
    return Log(file, log, days_in(log), voided=frozenset(voided))


def _statements(path: Path, file: str) -> Iterator[Statement]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    number = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            first = lines.readline()
            one_a_line = first.lstrip().startswith("{") and first.rstrip().endswith("}")
            for text in chain([first], lines) if one_a_line else [first + lines.read()]:
                found = json.loads(text) if text.strip() else []
                if isinstance(found, dict):
                    found = found.get("statements", [found])
                yield from found if isinstance(found, list) else [found]
                number += 1
    except json.JSONDecodeError as error:
        raise InputError(
            f"{file}, line {number + error.lineno}: this is not JSON. Export the statements "
            "again. Only statements may be gzipped."
        ) from None
    except OSError, EOFError, UnicodeError, zlib.error:
        raise InputError(f"{file} is damaged, or is not UTF-8. Export it again.") from None


def _row(statement: Statement) -> tuple[Any, ...]:
    """The fields of `LOG_SCHEMA` from `time` to `what`."""
    actor, target, verb = statement["actor"], statement["object"], statement["verb"]["id"]
    account = (
        actor.get("account", {}).get("name")
        or actor.get("mbox", "").removeprefix("mailto:")
        or actor.get("openid")
        or actor.get("mbox_sha1sum")
    )
    person = actor.get("objectType") != "Group"
    return (
        statement.get("timestamp") or statement.get("stored"),
        account if person else None,
        actor.get("name") if person else None,
        _course(statement),
        _last_word(_type(target) or verb),
        target.get("id"),
        statement.get("id") or f"{verb} {target.get('id')}",
    )


def _course(statement: Statement) -> str | None:
    around = statement.get("context", {}).get("contextActivities", {})
    activities = [statement["object"]]
    for relation in ("parent", "grouping"):
        related = around.get(relation, [])
        activities += related if isinstance(related, list) else [related]
    for activity in activities:
        if _last_word(_type(activity)) == "course":
            names = activity["definition"].get("name", {})
            return str(names[min(names)] if names else activity["id"])
    return None


def _type(activity: Statement) -> str:
    return str(activity.get("definition", {}).get("type", ""))


def _last_word(address: str) -> str:
    return re.split(r"[/#:]", address.rstrip("/"))[-1].lower()
