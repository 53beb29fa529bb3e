"""Cuts the text of a rules file into words, numbers and signs, however it was typed."""

import re
import unicodedata
from dataclasses import dataclass

from forewarn.knowledge.rules import refusal
from forewarn.text import fold, tidy

# Word processors curl quotes and lengthen dashes, and East Asian keyboards widen every sign.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | {"\u3002": ".", "\u3001": ",", "\u2264": "<=", "\u2265": ">=", "\u2260": "!="}
)
_SIGNS = {
    **{":-": ":-", ",": ",", "and": ",", "&": ",", ";": ";", "or": ";", ".": "."},
    **{"not": "not", "\\+": "not", "is": "is", "blank": "blank"},
    **{"=": "=", "==": "=", "!=": "!=", "<>": "!=", "\\=": "!="},
    **{"<": "<", "<=": "<=", "=<": "<=", ">": ">", ">=": ">="},
}
_MARKS = sorted((sign for sign in _SIGNS if not sign.isalpha()), key=len, reverse=True)
_DOUBLE, _SINGLE = '"\u201c\u201d\u201e\u00ab\u00bb', "'\u2018\u2019\u201a"
_QUOTED = re.compile(
    rf'[{_DOUBLE}]((?:""|[^{_DOUBLE}])+)[{_DOUBLE}]|[{_SINGLE}]([^{_SINGLE}]+)[{_SINGLE}]'
)
_TOKEN = re.compile(
    r"(?P<number>[-+]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][-+]?\d+)?)(?!\w)(?P<percent> ?%(?=[.,;]))?"
    r"|(?P<name>\w+(?:[-.]\w+)*)"
    rf"|(?P<sign>:\s*-|{'|'.join(map(re.escape, _MARKS))})"
    r"|(?P<comment>[#%])|\s+"
)


@dataclass(frozen=True)
class Token:
    """`kind` is "name", "number", "end", or the sign itself in its usual spelling."""

    kind: str
    text: str
    line: int


def tokens(text: str) -> list[Token]:
    lines = re.split(r"\r*\n|\r", text)
    found = [token for at, line in enumerate(lines, 1) for token in _of_line(line, at)]
    return [*found, Token("end", "", found[-1].line if found else 1)]


def _of_line(typed: str, line: int) -> list[Token]:
    found: list[Token] = []
    # Inside quotation marks a name stays as typed, so signs are made plain a letter at a time.
    letters = [(letter, at) for at, each in enumerate(typed) for letter in _plain(each)]
    plain, start = "".join(letter for letter, _ in letters), 0
    while start < len(plain):
        if name := _QUOTED.match(typed, letters[start][1]):
            found.append(Token("name", tidy((name[1] or name[2]).replace('""', '"')), line))
            start = sum(at < name.end() for _, at in letters)
            continue
        match = _TOKEN.match(plain, start)
        if not match:
            raise refusal(line, _stray(plain[start]))
        if match["comment"]:
            break
        start, word = match.end(), "".join(match[0].split())
        if match["number"]:
            found.append(Token("number", _number(match, line), line))
        elif word:
            found.append(Token(_SIGNS.get(fold(word), "name"), word, line))
    return found


def _plain(letter: str) -> str:
    if unicodedata.category(letter) == "Cf" or letter == "\x1a":  # invisible, such as a BOM
        return ""
    wide = unicodedata.east_asian_width(letter) == "F"
    return (unicodedata.normalize("NFKC", letter) if wide else letter).translate(_PLAIN)


def _number(match: re.Match[str], line: int) -> str:
    typed = match["number"]
    if match["percent"]:
        raise refusal(line, f"write {typed}% without its sign, as the column holds it.")
    if len(re.findall("[.,]", typed)) > 1 or re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", typed):
        raise refusal(
            line,
            f"{typed} can be read in two ways. Write thousands without a separator (1500), and "
            "give a decimal more or fewer than three places (1.5 or 1.1250).",
        )
    return typed.replace(",", ".")


def _stray(letter: str) -> str:
    if letter in _DOUBLE + _SINGLE:
        return "a quotation mark is never closed, or has nothing inside."
    if letter == ":":
        return "a concept and its conditions are joined by ':-'."
    return (
        f"{letter!r} has no meaning in a rule. Put a name that holds it in quotation marks. "
        "In place of brackets, give the group of conditions a concept of its own."
    )
