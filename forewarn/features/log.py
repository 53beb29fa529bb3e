"""The log, summed in one pass and never held in memory.

Polars reads and joins it on its own threads. Each batch is then reduced by sorting whole numbers,
which costs a fraction of a grouping by text.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl

from forewarn.features.snapshot import Snapshot

EVENTS_AT_ONCE = 200_000
HALF = 32
"""Two numbers make one key, in this many bits each."""
LOWER = 2**HALF - 1
DAY_ZERO = 2 ** (HALF - 1)
KIND_SEED = 1

type Keyed = tuple[np.ndarray, np.ndarray]
NOTHING: Keyed = np.empty(0, np.int64), np.empty(0, np.int32)


@dataclass(frozen=True)
class Pairs:
    """A `value` for each distinct pair of `student` and `what`, sorted by both."""

    student: np.ndarray
    what: np.ndarray
    value: np.ndarray


@dataclass(frozen=True)
class Log:
    """Students are positions in the roll. Kinds are positions too, and all others come last.

    - `daily`: the actions on each day.
    - `opened`: the first day on which each resource was opened.
    - `kind_of`: each resource's kind. A name that occurs under two kinds is two resources.
    - `actions`: a row for each student and a column for each kind.
    """

    daily: Pairs
    opened: Pairs
    kind_of: np.ndarray
    actions: np.ndarray


class Resources:
    """Numbers the pairs of a kind and a name as they are met, from the hashes of both."""

    def __init__(self, kinds: Sequence[str]) -> None:
        hashes = pl.Series(kinds, dtype=pl.String).hash(KIND_SEED)
        self.kinds = {kind: position for position, kind in enumerate(hashes)}
        self.blank = pl.Series([None], dtype=pl.String).hash().item()
        self.numbered: dict[tuple[int, int], int] = {}
        self.met, self.numbers = pd.Index([], dtype=np.uint64), np.empty(0, int)
        self.kind_of, self.named = np.empty(0, int), np.empty(0, bool)

    def number(self, kinds: np.ndarray, names: np.ndarray) -> np.ndarray:
        codes, distinct = pd.factorize(kinds ^ names)
        new = self.met.get_indexer(distinct) < 0
        if new.any():
            example = np.empty(len(distinct), int)
            example[codes] = np.arange(len(codes))
            self.met = self.met.append(pd.Index(distinct[new]))
            self._add(kinds[example[new]].tolist(), names[example[new]].tolist())
        return self.numbers[self.met.get_indexer(distinct)][codes]

    def _add(self, kinds: list[int], names: list[int]) -> None:
        positions = [self.kinds.get(kind, len(self.kinds)) for kind in kinds]
        pairs = zip(positions, names, strict=True)
        numbers = [self.numbered.setdefault(pair, len(self.numbered)) for pair in pairs]
        self.numbers = np.append(self.numbers, numbers)
        self.kind_of, self.named = (
            np.resize(known, len(self.numbered)) for known in (self.kind_of, self.named)
        )
        self.kind_of[numbers], self.named[numbers] = (
            positions,
            [name != self.blank for name in names],
        )


def sum_log(snapshot: Snapshot, kinds: Sequence[str]) -> Log:
    events = snapshot.events.select(
        (pl.col("row") - pl.lit(snapshot.roll["row"].min(), pl.UInt32)).cast(pl.Int64),
        "day",
        "count",
        pl.col("kind").hash(KIND_SEED),
        pl.col("resource").hash(),
    )
    resources = Resources(kinds)
    actions = np.zeros((snapshot.roll.height, len(kinds) + 1), dtype=np.int64)
    daily, opened = [NOTHING], [NOTHING]
    for batch in events.collect_batches(chunk_size=EVENTS_AT_ONCE):
        if batch.is_empty():
            continue
        student, day, count, kind, name = (column.to_numpy() for column in batch)
        resource = resources.number(kind, name)
        np.add.at(actions.ravel(), student * actions.shape[1] + resources.kind_of[resource], count)
        daily.append(_reduced(np.add, (student << HALF) + DAY_ZERO + day, count))
        keys, first = _first_days(student, resource, day)
        named = resources.named[keys & LOWER]
        opened.append((keys[named], first[named]))
    return Log(
        _pairs(np.add, daily, DAY_ZERO), _pairs(np.minimum, opened, 0), resources.kind_of, actions
    )


def starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.r_[len(ordered) > 0, ordered[1:] != ordered[:-1]])


def _first_days(student: np.ndarray, resource: np.ndarray, day: np.ndarray) -> Keyed:
    """Sorting one number that holds all three is much quicker than finding their order."""
    codes, days = pd.factorize(day, sort=True)
    day_bits, resource_bits = len(days).bit_length(), int(resource.max()).bit_length()
    packed = np.sort((student << resource_bits | resource) << day_bits | codes)
    packed = packed[starts(packed >> day_bits)]
    pairs, codes = np.divmod(packed, 2**day_bits)
    student, resource = np.divmod(pairs, 2**resource_bits)
    return student << HALF | resource, days[codes]


def _reduced(combine: np.ufunc, keys: np.ndarray, values: np.ndarray) -> Keyed:
    # A stable sort takes linear time on keys that are nearly in order, as a study's are.
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    first = starts(keys)
    return keys[first], combine.reduceat(values[order], first)


def _pairs(combine: np.ufunc, parts: list[Keyed], zero: int) -> Pairs:
    keys, values = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()
    keys, values = _reduced(combine, keys, values)
    return Pairs(keys >> HALF, (keys & LOWER) - zero, values)
