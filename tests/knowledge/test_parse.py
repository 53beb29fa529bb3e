from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.errors import InputError
from forewarn.knowledge.features import lms_features
from forewarn.knowledge.parse import parse_rules, read_rules
from forewarn.knowledge.rules import in_words, quoted
from forewarn.knowledge.starter import blank_rules, lms_rules

RULES = """\
# Règles
Absent :- "Présence en cours" <= 0.5.
AtRisk :- Absent; gap > -2, not tutor = "no tutor".
"""
COLUMNS = ["Présence en cours", "gap", "tutor"]


def meaning(text, columns=COLUMNS):
    clauses = parse_rules(text).over(columns).clauses
    return [(clause.concept, [each.worded() for each in clause.conditions]) for clause in clauses]


def test_a_file_means_what_it_says():
    assert meaning(RULES) == [
        ("Absent", ["Présence en cours is at most 0.5"]),
        ("AtRisk", ["Absent"]),
        ("AtRisk", ["gap is over -2", "tutor is not no tutor"]),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_however_it_was_saved(encoding, newline):
    assert meaning(read_rules(RULES.replace("\n", newline).encode(encoding))) == meaning(RULES)


def test_a_short_utf8_file_is_not_taken_for_another_encoding():
    assert read_rules("AtRisk :- a≥1.".encode()) == "AtRisk :- a≥1."


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ('"no tutor"', "\u201cno tutor\u201d"),
        ('"no tutor"', "\u2018no tutor\u2019"),
        ("0.5", "0,5"),
        ("<=", "≤"),
        ("<=", "=<"),
        (":-", ":\u2013"),
        (":-", "\uff1a\uff0d"),
        ("-2", "\u22122"),
        ("Présence en", "PRE\u0301SENCE  en"),
        ("AtRisk", "at_risk"),
        ("Absent;", "ABSENT or"),
        ("Absent;", "Absent.\nAtRisk :-"),
        (", not", "\n  AND\u00a0NOT"),
        ("not tutor =", "tutor !="),
        ("not tutor =", "tutor is not"),
        ("0.5.", "0.5. % half of the classes"),
        ("0.5.", '0.5. Absent :- "présence en cours" <= 0.5.'),
    ],
)
def test_however_it_was_typed(clean, typed):
    assert meaning(RULES.replace(clean, typed)) == meaning(RULES)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("A :- gap > 1", "line 2: .*full stop"),
        ("A :- gap > 1,", "line 2: .*full stop"),
        ("A :- gap > high.", "line 2: after '>' there should be a number"),
        ("A : gap.", "line 2: .*joined by ':-'"),
        ("A.", "line 2: after 'A' there should be ':-'"),
        ("A :- days absent > 1.", "line 2: .*quotation marks"),
        ('A :- "days absent > 1.', "line 2: a quotation mark is never closed"),
        ("A :- not (gap, tutor).", "line 2: .*brackets"),
        ("A :- gap > 1,500.", "line 2: 1,500 can be read in two ways"),
        ("A :- gap > 50%.", "line 2: write 50% without its sign"),
        ("A :- gap, not A.", r"line 2: .*cycle \(A needs A\)"),
        ("A :- B.\nB :- not AtRisk.", "line 4: .*cycle"),
        ("A :- gap.\nB :- gap.", "line 3: 'B' does not lead to AtRisk"),
        ("A :- gpa > 1.", "line 2: 'gpa' is neither .* Did you mean 'gap'"),
        ("A :- Absnt, Absent.\nAbsent :- gap.", "line 2: .* Did you mean 'Absent'"),
        ("A :- Gender = male.", "line 2: 'Gender' is a protected or personal column"),
    ],
)
def test_a_fault_is_refused_with_its_line(line, message):
    with pytest.raises(InputError, match=message):
        parse_rules(f"# first\n{line}\nAtRisk :- A.").check(COLUMNS, withheld=["gender"])


@pytest.mark.parametrize("content", [b"PK\x03\x04\x14\0\0\0\x08\0", rb"{\rtf1 AtRisk :- a.}"])
def test_a_word_processors_file_is_refused(content):
    with pytest.raises(InputError, match="not plain text"):
        read_rules(content)


def test_the_direction_of_the_top_concept_is_never_guessed():
    with pytest.raises(InputError, match=r"line 1: .*'AtRisk :- not Success\.'"):
        parse_rules("Success :- gap.")


def test_a_concept_may_share_a_columns_name():
    assert meaning("Gap :- gap. AtRisk :- Gap, gap < 9.") == [
        ("Gap", ["gap is high"]),
        ("AtRisk", ["Gap", "gap is under 9"]),
    ]


def test_an_absent_feature_never_widens_a_warning():
    rules = """
        Behind :- missed > 1, gap > 0.
        Keen :- forum > 3, tutor = yes.
        AtRisk :- Behind; gap > 5, not Keen.
    """
    parse_rules(rules).check(COLUMNS, optional=["missed", "forum"])
    assert meaning(rules) == [("Keen", ["tutor is yes"]), ("AtRisk", ["gap is over 5", "not Keen"])]
    assert meaning(rules, ["gap"]) == []


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"aB1.,;<=\"'#%\n(-\u200b≤", "AtRisk", ":-", " not ", " is "])))
def test_any_text_is_read_or_refused(pieces):
    with suppress(InputError):
        rules = parse_rules("AtRisk :- a" + "".join(pieces))
        assert rules.concepts[-1] == "AtRisk"


@pytest.mark.parametrize(
    "name", ["not", "1st sem", 'the "best"', "Mother's job", "50%", "出席", "#"]
)
def test_any_column_can_be_named(name):
    assert parse_rules(f"AtRisk :- {quoted(name)} > 1.").tests[0].name == name


def test_concepts_read_as_words():
    names = ["LowEngagement", "low_engagement", "lowGPA", "AtRisk"]
    assert [*map(in_words, names)] == ["Low engagement", "Low engagement", "Low GPA", "At risk"]


def test_the_starter_files():
    blank = read_rules(blank_rules(["Lab group", "two\nlines"]))
    assert not parse_rules(blank) and '"Lab group"' in blank
    starter = parse_rules(read_rules(lms_rules()))
    assert starter.over(lms_features()) == starter
    examples = [line[1:].partition(".  ")[0] + "." for line in blank.splitlines() if ":-" in line]
    assert len(parse_rules("\n".join(examples)).concepts) == 4
