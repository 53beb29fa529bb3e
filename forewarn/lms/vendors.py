"""How each platform heads the columns of its gradebook."""

import re
from dataclasses import dataclass, field, replace

from forewarn.errors import InputError
from forewarn.lms.cells import numbers_among
from forewarn.tables.cells import PLAIN, as_text
from forewarn.tables.numbers import sort_cells
from forewarn.tables.roles import find_id
from forewarn.tables.sensitive import sensitive_role, words_of
from forewarn.tables.table import Table

TOTAL = re.compile(
    r"^(?:(?:weighted|running|grand) )?(?:sub ?)?total\b|\b(?:sub)?(?:total[e]?|totaal|gesamt)$"
    r"|^(?:overall|sum|average|mean|aggregate)\b|\b(?:overall|average)$"
    r"|\b(?:final|course) (?:grade|mark|score|result)$|^(?:nota|note) finale?$"
)
# A total may be followed by its grading period, in brackets.
CANVAS_TOTAL = r"(.*(?:Current|Final|Override) (?:Score|Points|Grade))(?: ?\(.+\))?"
MOODLE_DOWNLOADED = re.compile(r"download|telecharg|descarga|heruntergeladen")


@dataclass(frozen=True)
class Column:
    """A column of marks."""

    header: str
    title: str
    out_of: float | None = None
    kind: str = "coursework"
    total: bool = False
    denominator: str | None = None


@dataclass(frozen=True)
class Layout:
    table: Table
    """The students' rows alone."""
    ids: list[str]
    """The headers that identify a student, the preferred one first."""
    columns: list[Column]
    names: list[str] = field(default_factory=list)
    downloaded: str | None = None
    excused: tuple[str, ...] = ("ex", "excused", "exempt")


def find_layout(table: Table) -> Layout:
    for vendor in (_canvas, _blackboard, _brightspace, _moodle):
        if layout := vendor(table):
            return layout
    return _plain(table)


def _found(table: Table, *names: str) -> list[str]:
    return [header for name in names if (header := table.find(name))]


def _match(pattern: str, header: str) -> re.Match[str] | None:
    """Whatever the header's case, and the width of its brackets and digits."""
    return re.fullmatch(pattern, header.translate(PLAIN), re.IGNORECASE)


def _is_total(title: str) -> bool:
    return bool(TOTAL.search(words_of(title)))


def _maximum(text: str) -> float:
    return float(re.sub(r"[,. ](?=\d{3}(?!\d))", "", text).replace(",", "."))


def _canvas(table: Table) -> Layout | None:
    names = _found(table, "Student") or _found(table, "FirstName", "LastName")
    if not (names and table.find("ID") and _found(table, "SIS Login ID", "Section")):
        return None
    ids = _found(table, "SIS User ID", "SIS Login ID", "ID", "Integration ID")
    cells = table.cells
    is_points = cells[names[-1]].str.lower() == "points possible"
    columns = []
    for header in cells:
        total, item = _match(CANVAS_TOTAL, header), _match(r"(.+?) ?\(\d+\)", header)
        if total:
            columns.append(Column(header, total[1], total=True))
        elif item:
            points = numbers_among(table, header)[is_points].dropna()
            columns.append(Column(header, item[1], points.iloc[0] if len(points) else None))
    students = cells[~is_points & cells[names + ids].notna().any(axis=1)]
    return Layout(replace(table, cells=students), ids, columns, names, excused=("ex", "n/a"))


def _blackboard(table: Table) -> Layout | None:
    pattern = r"(.+?) ?\[Total Pts: (up to )?(\d(?:[\d., ]*\d)?) ?([^\]]*)\](?: ?\|\d+)?"
    columns = [
        Column(
            header,
            item[1],
            100 if item[4].lower() == "percentage" else _maximum(item[3]),
            total=bool(item[2]) or _is_total(item[1]),
        )
        for header in table.cells
        if (item := _match(pattern, header)) and item[4].lower() != "text"
    ]
    if not columns and len(_found(table, "Username", "Availability")) < 2:
        return None
    ids, names = _found(table, "Username", "Student ID"), _found(table, "First Name", "Last Name")
    return Layout(table, ids, columns, names)


def _brightspace(table: Table) -> Layout | None:
    if not _found(table, "OrgDefinedId", "End-of-Line Indicator"):
        return None
    columns = []
    for header in table.cells:
        if item := _match(r"(.+) Points Grade(?: ?<(.*)>)?", header):
            points = re.search(r"MaxPoints:(\d[\d.,]*)", item[2] or "", re.I)
            total = _is_total(item[1]) or bool(re.match("Calculated|Formula", item[2] or ""))
            columns.append(Column(header, item[1], points and _maximum(points[1]), total=total))
        elif part := re.fullmatch(r"(.+) Numerator", header, re.I):
            under = table.find(f"{part[1]} Denominator")
            columns.append(Column(header, part[1], total=True, denominator=under))
    ids = _found(table, "OrgDefinedId", "Username", "Email")
    bare = {name: table.cells[name].astype("str").str.removeprefix("#") for name in ids}
    cells = table.cells.assign(**{name: text.mask(text == "") for name, text in bare.items()})
    names = _found(table, "First Name", "Last Name")
    return Layout(replace(table, cells=cells), ids, columns, names)


def _moodle(table: Table) -> Layout | None:
    headers = list(table.cells)
    shown = {
        header: item.groups()
        for header in headers
        if (item := _match(r"(.+?) ?\(([^\d()]+)\)", header))
    }
    downloaded = next(
        (h for h in headers if h not in shown and MOODLE_DOWNLOADED.search(words_of(h))), None
    )
    names = _found(table, "First name", "Last name", "Surname")
    ids = _found(table, "ID number", "Username", "Email address")
    english = any(form.lower() in ("real", "percentage") for _, form in shown.values())
    if not english and not (downloaded and (ids or _has_addresses(table, headers[5:6]))):
        return None
    if not ids and _has_addresses(table, headers[5:6]):
        # Other languages keep the order: two names, ID number, institution, department, e-mail.
        names, ids = headers[:2], [headers[2], headers[5]]

    # An item may be shown in several forms. A percentage needs no maximum, so it is the best.
    best: dict[str, tuple[int, Column]] = {}
    for header, (title, form) in shown.items():
        if re.match("feedback|comment|retroal", words_of(form)):
            continue
        percent = bool(re.match("per?cent|po(?:u)?rcent|pro[zc]ent", words_of(form)))
        rank = 2 if percent else int(not re.match("let|buchst", words_of(form)))
        activity = re.match(r"([^:]+?) ?: ", title)
        kind = activity[1].lower() if activity else "coursework"
        total = not activity and _is_total(title)
        if rank > best.get(title, (-1,))[0]:
            best[title] = rank, Column(header, title, 100 if percent else None, kind, total)
    return Layout(table, ids, [column for _, column in best.values()], names, downloaded)


def _has_addresses(table: Table, headers: list[str]) -> bool:
    return any(as_text(table, header).str.contains("@").any() for header in headers)


def _plain(table: Table) -> Layout:
    """A teacher's own sheet: an id, and a column for each item."""
    student = find_id(table, list(table.cells))
    ids = [*filter(None, [student]), *_found(table, "Email address", "Email")]
    if not ids:
        raise InputError(
            f"{table.file} is neither a log nor a gradebook that forewarn knows. If it is a sheet "
            "of marks, head the students' column 'Student ID'. If not, take it out of the folder."
        )
    columns = []
    for header in table.cells.columns.drop([*ids, *_found(table, "Moodle id")]):
        values = as_text(table, header).dropna()
        numbers, text = sort_cells(table, header)
        scale = _match(r"(.+?) ?[(\[](?:out of |max\.? |/ ?)(\d[\d.,]*)[)\]]", header)
        title = scale[1] if scale else header
        private = len(values) and sensitive_role(header, values)
        if _is_total(title) or (len(numbers) >= len(text) and not private):
            columns.append(
                Column(header, title, scale and _maximum(scale[2]), total=_is_total(title))
            )
    names = _found(table, "First name", "Last name", "Surname") or _found(
        table, "Full name", "Name", "Student name"
    )
    return Layout(table, ids, columns, names[:2])
