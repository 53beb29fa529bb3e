"""The built features that rules may name, although a given day of a course may lack them."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from forewarn.errors import did_you_mean
from forewarn.features.catalogue import catalogue
from forewarn.features.plan import every_feature
from forewarn.knowledge.rules import RuleSet, refusal
from forewarn.lms.model import Records
from forewarn.text import fold

_ANY = "[a-z0-9_]+"
"""In place of the label of a kind of activity, or of an item."""


def lms_features() -> tuple[str, ...]:
    """Those that any platform's records can give."""
    return tuple(feature.column for feature in catalogue(0, {}, {}))


def features_for(rules: RuleSet, records: Records, *, finished: bool) -> tuple[str, ...]:
    """`lms_features`, and those of an item or a kind of activity that `rules` name.

    The records of `finished` terms hold every such label, so another is refused. In a running
    term it may be still to come, and is refused only if it looks like a slip for a known one.
    """
    every = [feature.column for feature in catalogue(0, {_ANY: ""}, {_ANY: ""})]
    labelled = re.compile("|".join(name for name in every if _ANY in name))
    tests = [test for test in rules.tests if labelled.fullmatch(fold(test.name))]
    known = list(filter(labelled.fullmatch, every_feature(records))) if tests else []
    for test in tests:
        if fold(test.name) not in known and (finished or _is_slip(fold(test.name), known)):
            raise refusal(
                test.line,
                f"'{test.name}' names no item or kind of activity in the exports."
                + (did_you_mean(test.name, known) or " Correct it, or take it out of the rule."),
            )
    return (*lms_features(), *dict.fromkeys(fold(test.name) for test in tests))


def _is_slip(name: str, known: Iterable[str]) -> bool:
    """Whether a word of `name` is nearly a known word, or it lacks only the start of a label.

    >>> known = ["mark_in_quiz_weekly_1"]
    >>> [_is_slip(f"mark_in_{label}", known) for label in ("qiuz_2", "weekly_1", "quiz_weekly_2")]
    [True, True, False]
    >>> _is_slip("mark_in_market_study", known)
    False
    """
    words = {word for each in known for word in re.findall("[a-z]+", each.partition("_in_")[2])}
    measure, _, label = name.partition("_in_")
    new = set(re.findall("[a-z]{4,}", label)) - words
    shortened = any(each.startswith(measure) and each.endswith(f"_{label}") for each in known)
    return shortened or any(get_close_matches(word, words, cutoff=0.75) for word in new)
