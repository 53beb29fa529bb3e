"""Reads a rules file, and refuses a faulty one with its line."""

import unicodedata
from collections import deque
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from forewarn.errors import InputError
from forewarn.knowledge.rules import TOP, Clause, Condition, RuleSet, refusal
from forewarn.knowledge.tokens import Token, tokens
from forewarn.tables.delimited import decoded
from forewarn.text import fold

_VALUE = "a number, or a category (in quotation marks if it is more than a word)"


def read_rules(content: bytes) -> str:
    text = decoded(content)
    if text is None or text.startswith("{\\rtf"):
        raise InputError("rules.txt is not plain text. Save it as 'Plain text', in UTF-8.")
    return text.lstrip("\ufeff")


def parse_rules(text: str) -> RuleSet:
    """Checks all that can be checked without the study's columns. See `RuleSet.check` for those."""
    stream = deque(tokens(unicodedata.normalize("NFC", text)))
    clauses: list[Clause] = []
    while stream[0].kind != "end":
        clauses += _rule(stream)
    if not clauses:
        return RuleSet()
    rules = RuleSet(_ordered(_linked(clauses)))
    if TOP not in rules.concepts:
        last = rules.clauses[-1]
        raise refusal(
            last.line,
            f"no rule says who is at risk. Add '{TOP} :- {last.concept}.' if that is a warning "
            f"sign, or '{TOP} :- not {last.concept}.' if it is a good one.",
        )
    leading = rules.leanings
    if idle := [clause for clause in rules.clauses if clause.concept not in leading]:
        raise refusal(
            idle[-1].line,
            f"'{idle[-1].concept}' does not lead to {TOP}, so it would count for nothing. "
            "Use it in another rule, or put # before its lines.",
        )
    return rules


def some_rules(text: str, file: object) -> RuleSet:
    """For where a `file` of comments alone will not do."""
    if rules := parse_rules(text):
        return rules
    raise InputError(f"{file} holds no rule. Write one such as: {TOP} :- attendance < 50.")


def _take(stream: deque[Token], *kinds: str) -> Token | None:
    return stream.popleft() if stream[0].kind in kinds else None


def _need(stream: deque[Token], after: Token, what: str, *kinds: str) -> Token:
    if token := _take(stream, *kinds):
        return token
    raise refusal(after.line, f"after '{after.text}' there should be {what}.")


def _rule(stream: deque[Token]) -> list[Clause]:
    """One clause for each alternative."""
    head = _take(stream, "name")
    if not head:
        raise refusal(
            stream[0].line,
            f"a rule starts with its concept, not with '{stream[0].text}', as in: "
            "Absent :- days_since_login > 14.",
        )
    joint = _need(stream, head, "':-'. A name with spaces needs quotation marks", ":-")
    alternatives: list[list[Condition]] = [[]]
    while joint.kind != ".":
        condition, last = _condition(stream, joint)
        alternatives[-1].append(condition)
        ending = (
            "a comma or, to end the rule, a full stop. A name with spaces needs quotation marks"
        )
        joint = _need(stream, last, ending, ",", ";", ".")
        alternatives += [[]] * (joint.kind == ";")
    return [Clause(head.text, tuple(each), each[0].line) for each in alternatives]


def _condition(stream: deque[Token], after: Token) -> tuple[Condition, Token]:
    """A condition, and its last token."""
    negation = _take(stream, "not")
    name = _need(stream, negation or after, "a column or a concept", "name")
    if stream[0].kind == ":-" and name.line > after.line:
        raise refusal(after.line, f"the rule ends in '{after.text}'. End it with a full stop.")
    bare = Condition(name.text, "high", negated=bool(negation), line=name.line)
    if sign := _take(stream, "<", "<=", ">", ">="):
        value = _need(stream, sign, "a number", "number")
        return replace(bare, test=sign.kind, value=value.text), value
    if sign := _take(stream, "=", "!=", "is"):
        unequal = sign.kind == "!=" or bool(sign.kind == "is" and _take(stream, "not"))
        value = _need(stream, sign, _VALUE, "name", "number", "blank")
        test, text = ("blank", "") if value.kind == "blank" else ("=", value.text)
        return replace(bare, test=test, value=text, negated=bare.negated != unequal), value
    return bare, name


def _key(concept: str) -> str:
    return "".join(letter for letter in fold(concept) if letter not in " _-")


def _linked(clauses: list[Clause]) -> list[Clause]:
    """The distinct clauses, with one spelling for each concept wherever it is named."""
    concepts = {_key(clause.concept): clause.concept for clause in reversed(clauses)}
    concepts |= {_key(TOP): TOP} if _key(TOP) in concepts else {}

    def link(condition: Condition, head: str) -> Condition:
        key = _key(condition.name)
        # In `Homework :- homework.` the second is the column.
        own_column = key == _key(head) and condition.name != head
        if condition.test != "high" or key not in concepts or own_column:
            return condition
        return replace(condition, name=concepts[key], test="concept")

    distinct: dict[object, Clause] = {}
    for clause in clauses:
        concept = concepts[_key(clause.concept)]
        linked = [link(each, clause.concept) for each in clause.conditions]
        once = {replace(each, name=fold(each.name), line=0): each for each in linked}
        distinct.setdefault(
            (concept, frozenset(once)), Clause(concept, tuple(once.values()), clause.line)
        )
    return list(distinct.values())


def _ordered(clauses: list[Clause]) -> tuple[Clause, ...]:
    graph: TopologicalSorter[str] = TopologicalSorter()
    for clause in clauses:
        graph.add(clause.concept, *(each.name for each in clause.conditions if each.is_concept))
    try:
        order = list(graph.static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        steps = set(pairwise(circle))
        line = max(
            each.line
            for clause in clauses
            for each in clause.conditions
            if each.is_concept and (clause.concept, each.name) in steps
        )
        raise refusal(
            line,
            f"the rules form a cycle ({' needs '.join(circle)}). Take out one of these steps.",
        ) from None
    return tuple(sorted(clauses, key=lambda clause: order.index(clause.concept)))
