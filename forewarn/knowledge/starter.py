"""The rules files that a new study starts with."""

from collections.abc import Iterable
from importlib.resources import files

from forewarn.knowledge.rules import quoted
from forewarn.text import tidy

SYNTAX = """\
# What you know of students at risk, as rules. A line that starts with # is a comment.
#
#   Absent :- days_since_login > 14.          a concept, then when it holds, then a full stop
#   Behind :- missed >= 2, not tutor = yes.   a comma means and
#   Engaged :- logins, "Files opened".        a bare column means above average; quote spaces
#   AtRisk :- Absent; Behind, not Engaged.    a semicolon means or, and so does a second rule
#
# All rules must lead to the concept AtRisk.
"""


def lms_rules() -> bytes:
    """Rules over the features that are built from any learning platform's records."""
    return SYNTAX.encode() + b"\n" + (files(__package__) / "lms_rules.txt").read_bytes()


def blank_rules(columns: Iterable[str]) -> bytes:
    """No rules: only how to write them, and the `columns` that they may use."""
    listed = "".join(f"#   {quoted(tidy(column))}\n" for column in columns)
    switch = "# To use them, set candidates.taught to [kbann] in params.yaml.\n"
    return f"{SYNTAX}{switch}#\n# This study's columns:\n{listed}".encode()
