"""Reads params.yaml, and words its faults for the person who edits it."""

from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, YAMLError

from forewarn.errors import InputError, did_you_mean
from forewarn.settings.study import FORMAT, Settings

Parsed = TypeVar("Parsed", bound=BaseModel)


def parse_settings(content: bytes) -> Settings:
    return checked(Settings, load_yaml(content))


def load_yaml(content: bytes) -> dict[str, Any]:
    try:
        typed = YAML(typ="safe", pure=True).load(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("params.yaml is not UTF-8 text. Save it again as UTF-8.") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it is not YAML"
        raise InputError(
            f"params.yaml{place}: {problem}. Indent with spaces, give each key once, and quote "
            "text that holds ':' or '#'."
        ) from None
    if not isinstance(typed, dict):
        raise InputError("params.yaml holds no settings. Restore it: git checkout params.yaml")
    if isinstance(typed.get("format"), int) and typed["format"] > FORMAT:
        raise InputError(
            f"params.yaml: the study has format {typed['format']}, from a newer forewarn. This one "
            f"reads up to format {FORMAT}, so upgrade it."
        )
    return typed


def checked(section: type[Parsed], typed: Any, within: Sequence[str] = ()) -> Parsed:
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
    problem = fault["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")
    if fault["type"] in ("list_type", "dict_type") and fault["input"] is None:
        problem += f"; write {'[]' if fault['type'] == 'list_type' else '{}'} for none"
    ending = "" if problem.endswith("?") else "."
    raise InputError(f"params.yaml: {place + ': ' if place else ''}{problem}{ending}")


def _keys_at(section: Any, keys: Sequence[str]) -> list[str]:
    for key in keys:
        section = section.model_fields[key].annotation
    return list(section.model_fields)
