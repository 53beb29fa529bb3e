"""The settings of the list: how long it is, and how it words its reasons."""

import math
import re
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from forewarn.settings.section import Section
from forewarn.text import fold


class ListSettings(Section):
    size: str = "20%"
    per_course: bool = True

    @field_validator("size")
    @classmethod
    def _count_or_percent(cls, typed: str) -> str:
        size = typed.replace(" ", "").replace(",", "." if "%" in typed else ",")
        if re.fullmatch(r"0?\.\d+", size):
            size = f"{float(size) * 100:g}%"
        is_share = re.fullmatch(r"\d+(\.\d+)?%", size) and 0 < float(size[:-1]) <= 100
        if not is_share and not re.fullmatch(r"[1-9]\d*", size):
            raise ValueError("should be a count such as 40, or a share such as 20%")
        return size

    @property
    def is_share(self) -> bool:
        return self.size.endswith("%")

    def places(self, students: int) -> int:
        """How many of a class of `students` are listed."""
        if self.is_share:
            return min(students, max(1, math.floor(students * float(self.size[:-1]) / 100 + 0.5)))
        return min(students, int(self.size))


def _has_slot(phrase: str) -> str:
    if "{}" not in phrase:
        raise ValueError("needs {} where the student's value goes")
    return phrase


class Wording(Section):
    names: dict[str, str] = Field(default_factory=dict)
    phrases: dict[str, Annotated[str, AfterValidator(_has_slot)]] = Field(default_factory=dict)
    values: dict[str, dict[str, str]] = Field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return [*self.names, *self.phrases, *self.values]

    def name(self, column: str) -> str:
        """Unless it is given a name, `highest_education` reads "Highest education"."""
        if column in self.names or not re.fullmatch(r"[^\W_]+(_[^\W_]+)+", column):
            return self.names.get(column, column)
        return column[0].upper() + column[1:].replace("_", " ")

    def value(self, column: str, code: str) -> str:
        """The words for one of a column's codes, or else the code."""
        words = self.values.get(column, {})
        return next((words[known] for known in words if fold(known) == fold(code)), code)
