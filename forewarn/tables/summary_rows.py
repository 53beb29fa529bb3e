"""The rows of a table that are not students: totals, averages and closing remarks."""

import re

import pandas as pd

from forewarn.text import fold

FOOTER_ROWS = 50
LABEL_COLUMNS = 3
"""A label in mid-table stands in one of this many columns on the left."""

TOTAL = r"(?:grand |sub-? ?)?totals?:?"
_STATISTIC = (
    r"(?:(?:grand|class|group|overall|column) )?(?:totals?|totaal|totale|sum|summe|suma|soma|gesamt"
    r"|(?:gesamt)?ergebnis|eindtotaal"
    r"|averages?|avg|mean|median|m[eé]dia|promedio|moyenne|mittelwert|durchschnitt|gemiddelde"
    r"|count|min|minimum|max|maximum|sd|std ?dev|standard deviation)"
)
BARE = re.compile(rf"{_STATISTIC} ?(?:[:(].*)?")
SUMMARY = re.compile(rf"{_STATISTIC}(?:[ :(].*)?")
SUBTOTAL = re.compile(rf"{SUMMARY.pattern}|.* {_STATISTIC}:?")
"""A spreadsheet's own subtotals put the group first, as in '7B Average'."""
_NAMED = "(?:max|min|sum|suma|soma)"
NAME = re.compile(
    rf"max|min|sd|{_NAMED} (?!of |score|point|mark|grade|value)\w.*"
    rf"|(?!grand |class |group |overall |column )\D+ {_NAMED}"
)
WORD = r"[A-Za-z]{2}"


def without_summaries(body: pd.DataFrame, first: int) -> pd.DataFrame:
    """The students among the rows under a header, whose `first` named column may say Total."""
    body = body.drop(_footer(body))
    body = body[~body[first].str.fullmatch(TOTAL, case=False)]
    return body.drop(_subtotals(body))


def _footer(body: pd.DataFrame) -> list[int]:
    """The last rows that are totals or remarks. A student with only an id is neither."""
    footer: dict[int, bool] = {}
    for position in range(len(body) - 1, max(len(body) - FOOTER_ROWS, 0), -1):
        cells = body.iloc[position].dropna()
        label, above = cells.iloc[0], body[cells.index[0]].iloc[:position].dropna()
        is_name = _may_be_a_name(label, above)
        if is_name and " " in label:
            break
        summary = SUMMARY.fullmatch(fold(label)) and not cells.iloc[1:].str.match(WORD).any()
        sparse = len(cells) <= min(2, body.shape[1] // 2)
        is_value = (above == label).any() and not re.fullmatch(r"[-=_*]{3,}", label)
        if is_value or not (summary or (sparse and _is_remark(label, above))):
            break
        footer[int(body.index[position])] = is_name
    rows = list(footer)
    # Max is a student, unless he follows another summary or has a Min with him.
    return rows[:-1] if sum(footer.values()) == 1 and footer[rows[-1]] else rows


def _may_be_a_name(label: str, column: pd.Series) -> bool:
    return bool(NAME.fullmatch(fold(label)) and column.head(200).str.contains(r"\d").mean() < 0.5)


def _is_remark(label: str, above: pd.Series) -> bool:
    """Whether `label` is prose or a rule, unlike the ids or names above it."""
    most_spaces = above.head(200).str.count(" ").quantile(0.9) if len(above) else 0
    return bool(
        re.search(r":( |$)|^[-=_*(]|^# ", label)
        or label.count(" ") > most_spaces + (2 if most_spaces else 0)
    )


def _subtotals(body: pd.DataFrame) -> pd.Index:
    """Rows in mid-table that hold a label such as Average, and then only figures.

    Average is also a rating, and Digital Media a course. So the label must stand among ids or
    names, or its rows must be the only ones without a word in some column before the figures.
    """
    found, rows = body.index[:0], body
    for place in body.columns[:LABEL_COLUMNS]:
        labelled = rows[rows[place].str.fullmatch(SUBTOTAL.pattern, case=False)]
        rows = rows[rows[place].isna()]
        if labelled.empty or len(labelled) > len(body) / 2:
            continue
        others, labels = body.drop(labelled.index), labelled[place]
        figures = labelled.drop(columns=place)
        has_words = figures.apply(lambda cells: cells.str.match(WORD)).any(axis=1)
        repeats = labels == body[place].shift()[labels.index]
        labels = labels[~labels.isin(labels[has_words | repeats])]
        # Blanks after the figures prove nothing: a current student has no result yet.
        before_figures = ~figures.loc[labels.index].notna().any().cummax()
        skips_words = any(
            others[column].str.match(r"[A-Za-z]").all()
            for column in figures.columns[before_figures]
        )
        if not skips_words:
            among_ids = others[place].nunique() > len(others) / 2
            labels = labels[labels.str.fullmatch(BARE.pattern, case=False) & among_ids]
        found = found.union(
            [row for row, label in labels.items() if not _may_be_a_name(label, others[place])]
        )
    return found
