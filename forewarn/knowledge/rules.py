"""A teacher's rules: Horn clauses that lead from a study's columns to the concept AtRisk."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from forewarn.errors import InputError, did_you_mean
from forewarn.text import fold, tidy

TOP = "AtRisk"
"""The concept that says who is at risk. No other name is taken to mean it, or its opposite."""
_TESTS = {
    **{"high": "high", "blank": "blank", "=": "{}"},
    **{"<": "under {}", "<=": "at most {}", ">": "over {}", ">=": "at least {}"},
}


def refusal(line: int, why: str) -> InputError:
    return InputError(f"rules.txt, line {line}: {why}")


def in_words(concept: str) -> str:
    """`LowEngagement` and `low_engagement` both read "Low engagement"."""
    spaced = "".join(
        f" {letter}" if letter.isupper() and before.islower() else letter
        for before, letter in zip(" " + concept, concept, strict=False)
    )
    words = tidy(spaced.replace("_", " ")).split() or [concept]
    text = " ".join(word if word.isupper() else word.lower() for word in words)
    return text[:1].upper() + text[1:]


def quoted(name: str) -> str:
    """A name as a rules file needs it."""
    if re.fullmatch(r"[^\W\d]\w*", name) and fold(name) not in ("not", "and", "or", "is", "blank"):
        return name
    return '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True)
class Condition:
    """A concept, or a test of a column.

    `test` is "concept", "high" (a bare column), "blank", "=", "<", "<=", ">" or ">=".
    """

    name: str
    test: str
    value: str = ""
    negated: bool = False
    line: int = 0

    @property
    def is_concept(self) -> bool:
        return self.test == "concept"

    def worded(self, name: Callable[[str], str] = str) -> str:
        """In plain words, with `name` giving each column's."""
        if self.is_concept:
            return f"not {in_words(self.name)}" if self.negated else in_words(self.name)
        verb = "is not" if self.negated else "is"
        return f"{name(self.name)} {verb} {_TESTS[self.test].format(self.value)}"


@dataclass(frozen=True)
class Clause:
    """`concept` holds if all of `conditions` do. A concept's other clauses are alternatives."""

    concept: str
    conditions: tuple[Condition, ...]
    line: int


@dataclass(frozen=True)
class RuleSet:
    """Each concept's clauses come before any that use it, so those of AtRisk are last."""

    clauses: tuple[Clause, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.clauses)

    @property
    def concepts(self) -> list[str]:
        return list(dict.fromkeys(clause.concept for clause in self.clauses))

    @property
    def tests(self) -> list[Condition]:
        """The conditions on columns."""
        return [
            each for clause in self.clauses for each in clause.conditions if not each.is_concept
        ]

    @property
    def leanings(self) -> dict[str, int]:
        """1 for a concept that raises the risk, -1 if it lowers it, and 0 if it may do either."""
        leanings = {TOP: 1}
        for clause in reversed(self.clauses):
            for used in clause.conditions:
                if used.is_concept and clause.concept in leanings:
                    sign = leanings[clause.concept] * (-1 if used.negated else 1)
                    leanings[used.name] = sign if leanings.get(used.name, sign) == sign else 0
        return leanings

    def check(
        self, predictors: Iterable[str], optional: Iterable[str] = (), withheld: Iterable[str] = ()
    ) -> None:
        """Refuses a name that is nowhere. `optional` columns may be absent from `predictors`."""
        known = [*predictors, *optional]
        usable, barred = set(map(fold, known)), set(map(fold, withheld))
        for test in sorted(self.tests, key=lambda test: test.line):
            if fold(test.name) in usable:
                continue
            if fold(test.name) in barred:
                raise refusal(
                    test.line,
                    f"'{test.name}' is a protected or personal column, and no model may go by it. "
                    "Take it out of the rule.",
                )
            hint = did_you_mean(test.name, known + self.concepts * (test.test == "high"))
            raise refusal(
                test.line,
                f"'{test.name}' is neither a concept nor a column that models learn from."
                + (hint or " Rules may use the columns whose role is number, category or course."),
            )

    def absent(self, columns: Iterable[str]) -> list[str]:
        """The names that the rules test, and that are not among `columns`."""
        present = set(map(fold, columns))
        return sorted({test.name for test in self.tests if fold(test.name) not in present})

    def over(self, columns: Iterable[str]) -> RuleSet:
        """The rules that `columns` can support, in those columns' own spelling.

        A warning is never raised on part of its evidence, so its clause goes whole. A clause that
        reassures keeps its other conditions, since dropping it would raise a warning too.
        """
        spellings, leanings = {fold(name): name for name in columns}, self.leanings
        kept: list[Clause] = []
        for clause in self.clauses:
            concepts = {earlier.concept for earlier in kept}
            known = tuple(
                each if each.is_concept else replace(each, name=spellings[fold(each.name)])
                for each in clause.conditions
                if (each.name in concepts if each.is_concept else fold(each.name) in spellings)
            )
            if len(known) == len(clause.conditions) or (known and leanings[clause.concept] < 0):
                kept.append(replace(clause, conditions=known))
        reached = RuleSet(tuple(kept)).leanings
        return RuleSet(tuple(clause for clause in kept if clause.concept in reached))
