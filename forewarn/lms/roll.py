"""Who is in a class, and which rows of its log are theirs."""

from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from forewarn.errors import InputError
from forewarn.lms.gradebook import NAME_FORMS, TEST_NAMES, Gradebook, as_alias
from forewarn.lms.log import Log
from forewarn.lms.names import Names
from forewarn.lms.summary import ReadSummary
from forewarn.text import student_key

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
    def alias(self) -> str:
        return as_alias(self.name or "")

    @property
    def key(self) -> str:
        return self.account or self.alias


@dataclass(frozen=True)
class Roll:
    students: list[str]
    events: pl.DataFrame
    in_doubt: list[str]
    """Students without events who share part of a name with someone whom the roll lacks."""


def aliases_of(gradebooks: list[Gradebook], *, names_only: bool = False) -> dict[str, set[str]]:
    """The students whom each id, address or name may stand for."""
    students = defaultdict(set)
    for book in gradebooks:
        forms = book.aliases.filter(NAME_FORMS) if names_only else book.aliases
        for student, aliases in zip(book.students, forms.to_numpy(), strict=True):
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

    names = Names(aliases_of(gradebooks, names_only=True))
    apart = ignored | TEST_NAMES | {one.alias for one in people if one.key in staff}
    respelt = _respelt([one for one in people if one.key not in staff], aliases, names, apart)
    summary.respelt += len(set(respelt.values()))
    aliases |= {name: {student} for name, student in respelt.items()}

    owners: list[str | None] = []
    akin: set[str] = set()
    namesakes: set[str] = set()
    accounts, strangers, tests = defaultdict(set), set(), set()
    for person in people:
        account, name, rows = person.account, person.alias, person.rows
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
            akin |= set() if name in apart else names.akin(name)
        elif len(found) > 1:
            namesakes |= found
        else:
            owners[-1] = min(found)
            if account and not by_account:
                accounts[min(found), person.moodle_id].add(account)
    namesakes |= {student for (student, _), used in accounts.items() if len(used) > 1}
    numbered = {
        student for alias, own in aliases.items() if alias.startswith("moodle:") for student in own
    }
    namesakes -= numbered
    if people and not any(owners):
        raise InputError(f"{place}: {_unjoinable(people, gradebooks)}")
    summary.not_on_roll += len(strangers)
    summary.namesakes += len(namesakes)
    summary.test_students += max([len(tests), *(book.test_students for book in gradebooks)])

    listed = {student for book in gradebooks for student in book.students}
    students = sorted((listed or set(filter(None, owners))) - unwanted - namesakes)
    key = seen.with_columns(student=pl.Series(owners, dtype=pl.String))
    events = log.join(key, on=PERSON, nulls_equal=True).filter(pl.col("student").is_in(students))
    in_doubt = sorted(akin.intersection(students).difference(owners, numbered))
    summary.in_doubt += len(in_doubt)
    events = events.select("student", "day", "kind", "resource", count=pl.lit(1))
    return Roll(students, events, in_doubt)


def log_holds(log: Log, gradebooks: list[Gradebook], student: str) -> bool:
    """Whether the log has the student's account, or a name that can only be theirs."""
    aliases, names = aliases_of(gradebooks), Names(aliases_of(gradebooks, names_only=True))
    unpadded = {student_key(alias): students for alias, students in aliases.items()}
    own = aliases.get(as_alias(student)) or unpadded.get(student_key(as_alias(student)), set())
    seen = log.rows.select("account", "name").unique().rows()
    for account, name in [*seen, *((None, name) for name in log.mentioned)]:
        person = _Person(account, name, log.moodle_ids, staff=False, rows=0)
        found = _by_account(person, aliases) or aliases.get(person.alias)
        if (found := found or names.alike(person.alias)) and found <= own:
            return True
    return False


def _respelt(
    people: list[_Person], aliases: dict[str, set[str]], names: Names, apart: set[str]
) -> dict[str, str]:
    """The student behind each name that no gradebook has, where it can be nobody else."""
    heard: set[str] = set()
    students_of: dict[str | None, set[str]] = defaultdict(set)
    accounts_of: dict[str, set[str]] = defaultdict(set)
    for person in people:
        found = _by_account(person, aliases) or aliases.get(person.alias, set())
        heard |= found
        students_of[person.account] |= found
        if not found and person.alias and person.alias not in apart:
            accounts_of[person.alias] |= set(filter(None, [person.account]))
    alike = {name: names.alike(name) for name in accounts_of}
    claimants: dict[str, set[str]] = defaultdict(set)
    for name, students in alike.items():
        for student in students:
            claimants[student] |= accounts_of[name] or {name}

    respelt = {}
    for name, students in alike.items():
        if len(students) == 1 and not students & heard and len(claimants[min(students)]) == 1:
            respelt[name] = min(students)
            for account in accounts_of[name]:
                students_of[account] |= students
    # A student who changes their name between two exports keeps their account.
    for name, accounts in accounts_of.items():
        if len(accounts) == 1 and len(students := students_of[min(accounts)]) == 1:
            respelt[name] = min(students)
    return respelt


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
