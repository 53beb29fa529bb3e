"""Who is in a class, and which rows of its log are theirs."""

from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from forewarn.errors import InputError
from forewarn.lms.gradebook import TEST_NAMES, Gradebook, as_alias
from forewarn.lms.summary import ReadSummary

PERSON = ["account", "name", "moodle_id"]


@dataclass(frozen=True)
class _Person:
    """Someone in the log, under one account and one spelling of their name."""

    account: str | None
    name: str | None
    moodle_id: bool
    staff: bool
    rows: int

    @property
    def key(self) -> str:
        return self.account or as_alias(self.name or "")


@dataclass(frozen=True)
class Roll:
    students: list[str]
    events: pl.DataFrame


def aliases_of(gradebooks: list[Gradebook]) -> dict[str, set[str]]:
    """The students whom each id, address or name may stand for."""
    students = defaultdict(set)
    for book in gradebooks:
        for student, aliases in zip(book.students, book.aliases.to_numpy(), strict=True):
            for alias in aliases:
                if isinstance(alias, str) and alias:
                    students[alias].add(student)
    return dict(students)


def join_log(
    log: pl.DataFrame,
    gradebooks: list[Gradebook],
    ignore: list[str],
    place: str,
    summary: ReadSummary,
) -> Roll:
    """Give each row of the log its student's id, and drop and count the rows that have none."""
    aliases, ignored = aliases_of(gradebooks), set(map(as_alias, ignore))
    unwanted = {student for alias in ignored for student in aliases.get(alias, ())}
    summary.ignored_rows += len(unwanted)
    seen = log.group_by(PERSON, maintain_order=True).agg(pl.col("staff").any(), rows=pl.len())
    people = [_Person(*row) for row in seen.iter_rows()]
    staff = {person.key for person in people if person.staff}

    owners: list[str | None] = []
    namesakes: set[str] = set()
    accounts, strangers, tests = defaultdict(set), set(), set()
    for person in people:
        account, name, rows = person.account, as_alias(person.name or ""), person.rows
        by_account = _by_account(person, aliases) if gradebooks else set(filter(None, [account]))
        found = by_account or aliases.get(name, set())
        # Someone with a student's name who does what only staff can do is not that student.
        is_staff = person.key in staff and not (gradebooks and (by_account or not account))
        owners.append(None)
        if not account and not name:
            summary.system_rows += rows
        elif {as_alias(account or ""), name} & ignored or found & unwanted:
            summary.ignored_rows += rows
        elif name in TEST_NAMES:
            tests.add(person.key)
        elif is_staff or (person.key in staff and not found):
            summary.staff_rows += rows
        elif not found:
            strangers.add(person.key)
            summary.not_on_roll_rows += rows
        elif len(found) > 1:
            namesakes |= found
        else:
            owners[-1] = min(found)
            if account and not by_account:
                accounts[min(found), person.moodle_id].add(account)
    namesakes |= {student for (student, _), used in accounts.items() if len(used) > 1}
    namesakes -= {
        student for alias, own in aliases.items() if alias.startswith("moodle:") for student in own
    }
    if people and not any(owners):
        raise InputError(f"{place}: {_unjoinable(people, gradebooks)}")
    summary.not_on_roll += len(strangers)
    summary.namesakes += len(namesakes)
    summary.test_students += max([len(tests), *(book.test_students for book in gradebooks)])

    listed = {student for book in gradebooks for student in book.students}
    students = sorted((listed or set(filter(None, owners))) - unwanted - namesakes)
    key = seen.with_columns(student=pl.Series(owners, dtype=pl.String))
    events = log.join(key, on=PERSON, nulls_equal=True).filter(pl.col("student").is_in(students))
    return Roll(students, events.select("student", "day", "kind", "resource", count=pl.lit(1)))


def _by_account(person: _Person, aliases: dict[str, set[str]]) -> set[str]:
    account = as_alias(person.account or "")
    by_id = set() if person.moodle_id else aliases.get(account, set())
    return aliases.get(f"moodle:{account}", by_id)


def _unjoinable(people: list[_Person], gradebooks: list[Gradebook]) -> str:
    if not gradebooks:
        return (
            "the log names people, but gives no student's id. Add the class's gradebook, even one "
            "without marks."
        )
    fault = "nobody in the log is in the gradebook"
    if not any(person.name for person in people):
        return (
            f"{fault}, because the log has accounts but no names. Export it with names, or give "
            "the gradebook a column 'Moodle id' with each student's number in the log."
        )
    return f"{fault}. See that they are of the same class, and spell names or ids alike."
