"""The results of the data checks, which can be read without importing Great Expectations."""

from typing import Literal

from pydantic import BaseModel

Severity = Literal["stop", "warn"]


class Check(BaseModel):
    name: str
    passed: bool
    severity: Severity
    detail: str


class CheckReport(BaseModel):
    checks: list[Check]
