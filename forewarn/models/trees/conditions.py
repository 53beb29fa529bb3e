"""A fitted tree's paths, in words."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from forewarn.models.encoding import Category, Encoder, Number


@dataclass(frozen=True)
class Range:
    """The numbers in (above, up_to], and blanks too if `blank`."""

    blank: bool
    above: float = -math.inf
    up_to: float = math.inf


def leaf_conditions(nodes: Any, encoder: Encoder) -> dict[int, list[str]]:
    """For each leaf of a tree, one condition per column on the way to it."""
    conditions: dict[int, list[str]] = {}

    def walk(node: int, path: dict[int, Any]) -> None:
        if nodes.children_left[node] < 0:
            conditions[node] = [_words(encoder.columns[at], kept) for at, kept in path.items()]
            return
        feature = encoder.features[nodes.feature[node]]
        column = encoder.columns[feature.column]
        sides: tuple[Any, Any]
        if isinstance(column, Number):
            span = path.get(feature.column, Range(blank=feature.column in encoder.often_blank))
            cut, blank_left = nodes.threshold[node], bool(nodes.missing_go_to_left[node])
            sides = (
                replace(span, up_to=min(cut, span.up_to), blank=span.blank and blank_left),
                replace(span, above=max(cut, span.above), blank=span.blank and not blank_left),
            )
        else:
            levels = path.get(feature.column, np.flatnonzero(column.counts).tolist())
            sides = ([level for level in levels if level != feature.level], [feature.level])
        walk(int(nodes.children_left[node]), path | {feature.column: sides[0]})
        walk(int(nodes.children_right[node]), path | {feature.column: sides[1]})

    walk(0, {})
    return conditions


def _words(column: Number | Category, kept: Any) -> str:
    if isinstance(column, Number):
        words = _range_words(kept, whole=column.whole)
        if column.whole and column.knots.tolist() == [0, 1]:  # a flag is never less or more
            words = words.replace(" or less", "").replace(" or more", "")
        return f"{column.name} is {words}"
    ruled_out = [level for level in np.flatnonzero(column.counts) if level not in kept]
    if len(kept) <= len(ruled_out):
        return f"{column.name} is {' or '.join(column.levels[level] for level in kept)}"
    return f"{column.name} is not {' or '.join(column.levels[level] for level in ruled_out)}"


def _range_words(span: Range, *, whole: bool) -> str:
    if span.above >= span.up_to:
        return "blank"
    has_floor, has_ceiling = math.isfinite(span.above), math.isfinite(span.up_to)
    if not has_floor and not has_ceiling:
        return "not blank"
    if whole:
        low, high = _digits(np.floor(span.above) + 1), _digits(np.floor(span.up_to))
        floor, both = f"{low} or more", low if low == high else f"{low} to {high}"
    else:
        low, high = _digits(span.above), _digits(span.up_to)
        floor, both = f"over {low}", f"over {low} and up to {high}"
    words = both if has_floor and has_ceiling else floor if has_floor else f"{high} or less"
    return f"{words} (or blank)" if span.blank else words


def _digits(number: float) -> str:
    return f"{number:.0f}" if abs(number) >= 1e5 else f"{number:.6g}"
