"""One person's name, as two exports may spell it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

# Unicode does not take these apart into a letter and an accent.
LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\N{LATIN SMALL LETTER DOTLESS I}": "i"})
SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "æ": "ae"})
LATIN_ACCENTS = r"[\u0300-\u036f]"


def name_words(name: str) -> list[str]:
    """A folded name's words, without accents or punctuation."""
    bare = re.sub(LATIN_ACCENTS + "|'", "", unicodedata.normalize("NFKD", name.translate(LETTERS)))
    return re.findall(r"[^\s,.()\"-]+", bare)


def are_alike(one: str, other: str) -> bool:
    """Whether folded names differ only in accents, spacing, order or further names."""
    for letters in ({}, SPELT_OUT):
        fewer, more = sorted((name_words(n.translate(letters)) for n in (one, other)), key=len)
        if "".join(fewer) == "".join(more) or (len(set(fewer)) > 1 and set(fewer) <= set(more)):
            return bool(fewer)
    return False


class Names:
    """The students of a class, by the folded names that its gradebooks give them."""

    def __init__(self, students: Mapping[str, set[str]]) -> None:
        self._students = students
        self._by_word: dict[str, set[str]] = defaultdict(set)
        for name in students:
            for word in _clues(name):
                self._by_word[word].add(name)

    def alike(self, name: str) -> set[str]:
        """The students whose name this may be."""
        names = (other for other in self._sharing(name) if are_alike(name, other))
        return {student for other in names for student in self._students[other]}

    def akin(self, name: str) -> set[str]:
        """The students who share any part of this name."""
        return {student for other in self._sharing(name) for student in self._students[other]}

    def _sharing(self, name: str) -> set[str]:
        return {other for word in _clues(name) for other in self._by_word.get(word, ())}


def _clues(name: str) -> set[str]:
    spellings = [name_words(name), name_words(name.translate(SPELT_OUT))]
    return {word for words in spellings for word in (*words, "".join(words)) if len(word) > 1}
