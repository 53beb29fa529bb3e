"""Reads a trained network back as rules: Towell and Shavlik's M of N, with whole points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.knowledge.conditions import Gauge
from forewarn.knowledge.rules import Condition
from forewarn.privacy import SMALLEST_GROUP

BORROWED = 0.5
"""The share of a made-up student's values that come from a second student."""
MOST_POINTS = 9
ENOUGH = 0.96
"""A card that agrees with its unit on this share of the students gets no more conditions."""
WORTH_A_TERM = 0.0005
"""The share of the students that each further condition must put right."""


class Scorecard(BaseModel):
    """`concept` holds when the points of the conditions that are met add up to `needed`."""

    concept: str
    needed: int
    terms: list[tuple[int, Condition]]

    def holds(self, students: pd.DataFrame, concepts: Mapping[str, np.ndarray]) -> np.ndarray:
        total = np.zeros(len(students))
        for points, condition in self.terms:
            total += points * met(condition, students, concepts)
        return total >= self.needed


def met(
    condition: Condition, students: pd.DataFrame, concepts: Mapping[str, np.ndarray]
) -> np.ndarray:
    if condition.is_concept:
        return concepts[condition.name] != condition.negated
    cells = students[condition.name]
    return Gauge(condition, cells, crisp=True).holds(cells) != condition.negated


def follow(cards: Sequence[Scorecard], students: pd.DataFrame) -> dict[str, np.ndarray]:
    """For whom each concept holds by the scorecards alone."""
    concepts: dict[str, np.ndarray] = {}
    for card in cards:
        concepts[card.concept] = card.holds(students, concepts)
    return concepts


@dataclass(frozen=True)
class Offer:
    """A condition that a scorecard may use, and who meets it."""

    condition: Condition
    met: np.ndarray


def with_variations(students: pd.DataFrame, size: int) -> pd.DataFrame:
    """`students`, and then made-up ones up to `size`: each a student with some values of another.

    A small class leaves most of a network's boundary unseen, but the network can be asked about
    anyone.
    """
    rng, more = np.random.default_rng(0), max(size - len(students), 0)
    own, donor = rng.integers(len(students), size=(2, more))
    columns = {}
    for name, cells in students.items():
        rows = np.where(rng.random(more) < BORROWED, donor, own)
        columns[name] = cells.iloc[np.r_[: len(students), rows]].reset_index(drop=True)
    return pd.DataFrame(columns)


def offers_of(cells: pd.Series, odds: np.ndarray, real: int) -> list[Offer]:
    """Round cuts of a column, or its categories, with ten of the first `real` students each side.

    Cuts face the way in which `odds` rise, so that points are rarely negative.
    """
    name, known = str(cells.name), cells.notna().to_numpy()
    conditions = [Condition(name, "blank")]
    if not pd.api.types.is_numeric_dtype(cells):
        counts = cells.value_counts().sort_index()
        conditions += [Condition(name, "=", str(level)) for level in counts.nlargest(50).index]
    elif known.any():
        values = cells[known].to_numpy(dtype=float)
        rising = (values - values.mean()) @ odds[known] > 0
        cuts = np.quantile(values, np.linspace(0.05, 0.95, 19), method="nearest")
        places = 1 - int(np.floor(np.log10(values.std() or 1.0)))
        for cut in np.unique(cuts.round(places)):
            conditions.append(Condition(name, ">" if rising else "<=", f"{cut:z.12g}"))
    table = cells.to_frame(name)
    offers = [Offer(condition, met(condition, table, {})) for condition in conditions]
    return [
        each for each in offers if SMALLEST_GROUP <= each.met[:real].sum() <= real - SMALLEST_GROUP
    ]


def scorecard(concept: str, odds: np.ndarray, offers: Sequence[Offer], longest: int) -> Scorecard:
    """The short card that best says for whom a unit's `odds` are above zero.

    Conditions join one at a time, by least squares on the squashed odds, so that students far
    from the boundary do not decide what it is made of.
    """
    wanted = odds > 0
    best = Scorecard(concept=concept, needed=int(wanted.mean() <= 0.5), terms=[])
    best_score = max(wanted.mean(), 1 - wanted.mean())
    # Where one answer is nearly always right, a card must still halve the mistakes of giving it.
    enough = max(ENOUGH, (1 + best_score) / 2)
    if not offers:
        return best
    target = np.tanh(1.5 * odds / (odds.std() or 1.0)).astype(np.float32)
    truths = np.array([offer.met for offer in offers], dtype=np.float32).T
    centred = truths - truths.mean(axis=0)
    novel = centred.copy()
    chosen: list[int] = []
    for size in range(1, longest + 1):
        lengths = np.square(novel).sum(axis=0)
        if lengths.max() < 0.5 or best_score >= enough:
            break
        gains = np.where(lengths < 0.5, -1, np.square(target @ novel) / lengths.clip(0.5))
        chosen.append(int(gains.argmax()))
        step = novel[:, chosen[-1]] / np.sqrt(lengths[chosen[-1]])
        novel -= np.outer(step, step @ novel)
        weights = np.linalg.lstsq(centred[:, chosen], target)[0]
        for most in range(1, MOST_POINTS + 1):
            points = np.round(most * weights / (np.abs(weights).max() or 1.0)).astype(int)
            totals = truths[:, chosen] @ points
            bars = np.unique(totals)
            agreements = ((totals[:, None] >= bars) == wanted[:, None]).mean(axis=0)
            if (score := agreements.max() - WORTH_A_TERM * size) > best_score:
                terms = zip(points.tolist(), (offers[at].condition for at in chosen), strict=True)
                best_score, best = (
                    score,
                    Scorecard(
                        concept=concept,
                        needed=int(bars[agreements.argmax()]),
                        terms=sorted(
                            (term for term in terms if term[0]), key=lambda term: -term[0]
                        ),
                    ),
                )
    return best
