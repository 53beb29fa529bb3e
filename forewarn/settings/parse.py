"""Reads params.yaml, and words its faults for the person who edits it."""

from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.error import MarkedYAMLError

from forewarn.errors import InputError, did_you_mean
from forewarn.settings.study import FORMAT, Settings


def parse_settings(content: bytes) -> Settings:
    return checked(Settings, load_yaml(content))


def load_yaml(content: bytes) -> dict[str, Any]:
    return deepcopy(_parsed(content))


@lru_cache(maxsize=4)  # a command asks for the same settings several times
def _parsed(content: bytes) -> dict[str, Any]:
    try:
        typed = YAML(typ="safe", pure=True).load(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("params.yaml is not UTF-8 text. Save it again as UTF-8.") from None
    except YAMLError as error:
        raise InputError(f"params.yaml{_yaml_fault(error)}") from None
    if not isinstance(typed, dict):
        raise InputError("params.yaml holds no settings. Restore it: git checkout params.yaml")
    if isinstance(typed.get("format"), int) and typed["format"] > FORMAT:
        raise InputError(
            f"params.yaml: the study has format {typed['format']}, from a newer forewarn. This one "
            f"reads up to format {FORMAT}, so upgrade it."
        )
    return typed


def _yaml_fault(error: YAMLError) -> str:
    """The line and the remedy. The parser often notices a fault some lines after it."""
    if not isinstance(error, MarkedYAMLError) or not error.problem_mark:
        return " is not plain text. Restore it: git checkout params.yaml"
    context, problem = error.context or "", error.problem or ""
    line = error.problem_mark.line + 1
    start = error.context_mark.line + 1 if error.context_mark else line
    if "flow" in context or "quoted" in context:
        return f", line {start}: a bracket or quotation mark is not closed, or a comma is missing."
    if "simple key" in context:
        return f", line {start}: a setting needs a colon, and a space after it."
    if "block" in context or "mapping values" in problem:
        return (
            f", line {line} or above: the lines of one section must be indented alike, and text "
            "that holds ':' needs quotation marks."
        )
    return (
        f", line {line}: {problem}. Indent with spaces, give each key once, and quote text that "
        "holds ':', '#' or '*'."
    )


def checked[Parsed: BaseModel](
    section: type[Parsed], typed: Any, within: Sequence[str] = ()
) -> Parsed:
    """`typed` as a `section` of params.yaml, which lies under the keys `within`."""
    try:
        return section.model_validate(typed)
    except ValidationError as error:
        # A misspelt key is both unknown and missing. The first says more.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    keys = [key for key in fault["loc"] if isinstance(key, str)]
    place = ".".join([*within, *keys])
    if fault["type"] == "extra_forbidden":
        known = _keys_at(section, keys[:-1])
        hint = did_you_mean(keys[-1], known) or f" The settings there are: {', '.join(known)}."
        raise InputError(f"params.yaml: there is no setting '{place}'.{hint}")
    if fault["type"] == "missing":
        raise InputError(f"params.yaml: '{place}' is missing. Put it back.")
    problem = _problem(fault)
    ending = "" if problem.endswith("?") else "."
    raise InputError(f"params.yaml: {place + ': ' if place else ''}{problem}{ending}")


def _problem(fault: ErrorDetails) -> str:
    """In the words of the file, where pydantic's are those of Python."""
    typed = fault["input"]
    match fault["type"]:
        case "list_type" | "tuple_type" if typed is None:
            return "should be a list; write [] for none"
        case "list_type" | "tuple_type":
            return "should be a list: put it in square brackets, with commas between its entries"
        case "dict_type" if typed is None:
            return "should hold pairs of a name and a value; write {} for none"
        case "dict_type":
            return "should hold pairs, as in {name: value}, with a space after each colon"
        case "model_type":
            return "is a section: its settings go on indented lines beneath it"
        case "float_parsing" | "int_parsing":
            return "should be a plain number, with no % or unit, and a point for decimals"
    return fault["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")


def _keys_at(section: Any, keys: Sequence[str]) -> list[str]:
    for key in keys:
        fields = getattr(section, "model_fields", None)
        # Under a name of the user's own, such as a term's, lies the mapping's kind of value.
        section = fields[key].annotation if fields else get_args(section)[-1]
    return list(section.model_fields)
