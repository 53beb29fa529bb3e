"""The user's own expectations, from entries in params.yaml."""

import re
from typing import Any

import great_expectations.expectations as gxe

from forewarn.errors import InputError, did_you_mean
from forewarn.tables.table import quote
from forewarn.text import fold

KNOWN = {
    re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower(): getattr(gxe, name)
    for name in dir(gxe)
    if re.match(r"Expect[A-Z]", name)
}
EXAMPLE = "{type: expect_column_values_to_be_between, column: midterm, max_value: 100}"


def parse_expectation(
    number: int, entry: dict[str, Any], columns: list[str]
) -> tuple[str, gxe.Expectation, bool]:
    """An entry's name in plain words, its expectation, and whether its failure stops the run."""
    place = f"params.yaml, checks.expectations, entry {number}"
    arguments = dict(entry)
    # Great Expectations' own suites keep the arguments under kwargs.
    if isinstance(arguments.get("kwargs"), dict):
        arguments |= arguments.pop("kwargs")
    if "type" not in arguments:
        raise InputError(f"{place} has no type. Write it like {EXAMPLE}.")
    typed = str(arguments.pop("type"))
    kind = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", typed).lower()
    if kind not in KNOWN:
        raise InputError(f"{place}: there is no expectation '{typed}'.{did_you_mean(kind, KNOWN)}")
    severity = arguments.pop("severity", "stop")
    if severity not in ("stop", "warn"):
        raise InputError(f"{place}: severity must be stop or warn.")
    fields = KNOWN[kind].__fields__
    for argument in arguments:
        if argument not in fields:
            raise InputError(
                f"{place}: {kind} takes no '{argument}'.{did_you_mean(argument, fields)}"
            )

    spellings, used = {fold(name): name for name in columns}, []

    def column(name: object) -> str:
        if fold(str(name)) not in spellings:
            raise InputError(
                f"{place}: there is no column '{name}' to check; personal and unusable columns "
                f"are not kept.{did_you_mean(str(name), columns)}"
            )
        used.append(spellings[fold(str(name))])
        return used[-1]

    for argument, value in arguments.items():
        if argument in ("column", "column_A", "column_B"):
            arguments[argument] = column(value)
        elif argument == "column_list" and isinstance(value, list):
            arguments[argument] = [column(name) for name in value]
    try:
        expectation = KNOWN[kind](**arguments)
    except Exception as error:
        # Great Expectations raises pydantic 1's errors, and several of its own.
        faults: list[dict[str, Any]] = (
            error.errors() if hasattr(error, "errors") else [{"loc": [kind], "msg": error}]
        )
        raise InputError(
            f"{place}: {faults[0]['loc'][0]}: {faults[0]['msg']}.".replace("__root__: ", "")
        ) from None

    # Sets and patterns may list students' ids, and the name reaches the report.
    limits = [f"{key} {value}" for key, value in arguments.items() if key.endswith("_value")]
    name = kind.replace("_", " ").capitalize() + (f": {quote(used)}" if used else "")
    return ", ".join([name, *limits]), expectation, severity == "stop"
