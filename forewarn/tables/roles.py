"""Working out each column's role from its header and its cells."""

import re

import pandas as pd

from forewarn.settings.data import Role
from forewarn.tables.cells import as_text
from forewarn.tables.layout import UNNAMED
from forewarn.tables.numbers import sort_cells
from forewarn.tables.sensitive import sensitive_role, words_of
from forewarn.tables.table import Table

MOST_CATEGORIES = 200
EMPTY, CONSTANT = "empty", "the same for every student"

_PERSON = (
    "(?:student|stud?|std|pupil|learner|user|candidate|applicant|participant|person|respondent"
    "|alumn[oa]|alun[oa]|estudi?ante|etudiant|eleve|schueler|schuler|leerling|sis(?:user)?)"
)
_NUMBER = "(?:id|no|nr|num|number|numero|nummer|code|codigo|key|ref|identifier|identifiant)"
ID_HEADER = re.compile(
    rf"(?:anon|unique)?{_PERSON}s?{_NUMBER}+|{_NUMBER}(?:de|del|do|d)?{_PERSON}|id{_NUMBER}?|(?:sis)?loginid|[su]id|uuid"
    rf"|(?:roll|reg|registration|admission|enroll?ment|matri[ck]\w*){_NUMBER}|matricul[ae]"
    r"|numerodidentification"
)
PERSON_HEADER = re.compile(rf"{_PERSON}|username")
WEAK_ID_HEADER = re.compile(r"login|subject|case|.* id|id .*|.*(?:student|user) ?id.*")
_CODE = "(?:id|code|name|title|codigo|no|number)?"
COURSE_HEADERS = [
    re.compile(rf"{_CODE}(?:course|module|curso|cours|kurs|cursus|modul|modulo){_CODE}"),
    re.compile(rf"{_CODE}(?:subject|asignatura|disciplina|matiere|fach|vak){_CODE}"),
]
TERM_HEADER = re.compile(
    rf"{_CODE}(?:academic|school|start|entry)?(?:term|semester|semestre|trimester|trimestre"
    rf"|presentation|periodo|cohort|intake)(?:start|startdate|date|year)?{_CODE}"
    r"|academicyear|schoolyear|anoletivo|anolectivo|studienjahr|schuljahr|studiejaar|schooljaar"
)
YEAR_HEADER = re.compile(r"year|ano|annee|jahr|jaar|session|period")

CODED = re.compile(
    r"\b(?:id|code|type|mode|category|group|section|status|occupation|job|qualification|major"
    r"|program|programme|department|faculty|campus|school|region|district|course|module|subject"
    r"|track|stream|tipo|grupo|codigo)$|^(?:code|id|type)\b"
    r"|(?:school|class|group|teacher|course|section|tutor)id$"
)
COUNTED = re.compile(
    r"\b(?:n|no|num|number|count|total|per|in|at|to|for|from|on|after|high"
    r"|years|days|hours|score|grade|mark|average|size)\b"
)
DATE = (
    r"(?:\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}"
    r"|(?:\w+, )?\d{1,2}[ -][A-Za-z]{3,9}[ ,-]+\d{2,4}|[A-Za-z]{3,9} \d{1,2},? \d{4})(?:[ T,].*)?"
    r"|\d{1,3}:\d\d(?::\d\d)?.*"
)


def joined(header: str) -> str:
    return words_of(header).replace(" ", "")


def find_id(table: Table, headers: list[str]) -> str | None:
    """The column that a header calls the id, even if it repeats; failing that, unique codes."""
    named = [h for h in headers if ID_HEADER.fullmatch(joined(h))]
    filled = [h for h in named if as_text(table, h).notna().mean() > 0.5]
    if filled:
        # A bare 'id' beside 'student id' numbers the rows.
        return min(filled, key=lambda h: (as_text(table, h).hasnans, joined(h) == "id"))
    for header in headers:
        person = PERSON_HEADER.fullmatch(joined(header))
        weak = person or WEAK_ID_HEADER.fullmatch(words_of(header))
        if weak or header == table.cells.columns[0]:
            values = as_text(table, header)
            pattern = r"[^ @.,]+|\w+ \d+" if weak else r"[A-Za-z]+[-_]?\d+|0\d+"
            distinct = values.nunique() > (0.2 if person else 0.9) * len(values)
            if distinct and values.str.fullmatch(pattern).mean() > 0.99:
                return header
    return None


def find_course(table: Table, headers: list[str]) -> str | None:
    for pattern in COURSE_HEADERS:
        for header in headers:
            if pattern.fullmatch(joined(header)):
                values = as_text(table, header)
                if 1 < values.nunique() <= len(values) / 3:
                    return header
    return None


def find_term(table: Table, headers: list[str]) -> str | None:
    """A column whose header says term. One that holds years beats a semester's number."""
    found = {}
    for header in headers:
        named = TERM_HEADER.fullmatch(joined(header))
        if named or YEAR_HEADER.fullmatch(joined(header)):
            values = as_text(table, header).dropna()
            dated = values.str.contains(r"(?:19|20)\d\d").all()
            if (named or dated) and 0 < values.nunique() <= min(60, len(values) / 3):
                found[header] = (dated, values.nunique() > 1)
    return max(found, key=found.__getitem__, default=None)


def judge(table: Table, header: str) -> tuple[Role, str]:
    """The role of a column that is not the id, course, term or outcome, and the reason."""
    values = as_text(table, header).dropna()
    if values.empty:
        return "unusable", EMPTY
    for name in filter(None, [header, table.descriptions.get(header)]):
        if sensitive := sensitive_role(name, values):
            return sensitive
    distinct = len(values.drop_duplicates().str.lower().unique())
    # A column of ticks and blanks has one value, yet varies.
    if distinct == 1 and len(values) == len(table.cells):
        return "unusable", CONSTANT
    if header.startswith(UNNAMED) or re.fullmatch(r"Unnamed: \d+", header):
        return "unusable", "has no header"
    if ID_HEADER.fullmatch(joined(header)):
        return "unusable", "a second id"
    if values.head(2000).str.fullmatch(DATE).mean() > 0.8:
        return "unusable", "dates or times"

    numbers, text = sort_cells(table, header)
    words = words_of(header)
    coded = CODED.search(words) and not COUNTED.search(words) and (numbers % 1 == 0).all()
    if len(numbers) and not coded:
        if text.empty:
            return _judge_numbers(words, numbers)
        # Reading such a column as numbers then refuses its text by row.
        stray = len(numbers) > len(text) or text.nunique() <= 3
        if (stray and numbers.nunique() > 10) or len(text) < 0.05 * len(values):
            return "number", "numbers"
    if distinct > min(MOST_CATEGORIES, max(len(values) / 2, 5)):
        kind = "free text" if values.str.contains(" ").mean() > 0.5 else "codes"
        return "unusable", f"{kind}: {distinct:,} different values"
    return "category", f"{distinct} {'codes' if text.empty else 'categories'}"


def judge_ruled(table: Table, header: str, expected: Role) -> tuple[Role, str]:
    """For a column that a rule names. A mark still to come is empty, and is not unusable."""
    role, reason = judge(table, header)
    if reason not in (EMPTY, CONSTANT):
        return role, reason
    if len(sort_cells(table, header)[1]):
        expected = "category"
    sensitive = sensitive_role(header, as_text(table, header).dropna())
    return sensitive or (expected, f"{reason} so far, but a rule names it")


def _judge_numbers(words: str, numbers: pd.Series) -> tuple[Role, str]:
    whole = (numbers % 1 == 0).all()
    if whole and re.search(r"\b(?:date|timestamp|downloaded)\b", words) and numbers.min() > 20_000:
        return "unusable", "dates or times"
    if whole and len(numbers) >= 20 and numbers.is_unique:
        if numbers.max() - numbers.min() == len(numbers) - 1:
            return "unusable", "numbers the rows"
        if numbers.min() >= 1e6 and numbers.max() < 2 * numbers.min():
            return "unusable", "a second id"
    return "number", "numbers"


def mixes_numbers_and_text(table: Table, header: str) -> bool:
    numbers, text = sort_cells(table, header)
    return len(numbers) > len(text) > 0


def says_nothing(header: str) -> bool:
    """Whether a header is a bare label, such as 7, q3 or VAR00012."""
    return bool(
        re.fullmatch(
            r"(?:[qvxcf]|var|col|column|item|question|feature)?\d+[a-z]?|[a-z]", joined(header)
        )
    )
