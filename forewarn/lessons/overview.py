"""All that a trained KBANN has to say about its rules, in aggregates that may be shared."""

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import expit

from forewarn.knowledge.network import informative
from forewarn.knowledge.parse import parse_rules
from forewarn.knowledge.rules import Condition
from forewarn.lessons.read_back import (
    Offer,
    Scorecard,
    follow,
    offers_of,
    scorecard,
    with_variations,
)
from forewarn.lessons.verdicts import Judged, judge
from forewarn.models.kbann import KBANNClassifier
from forewarn.rows import content_order
from forewarn.text import fold, unused

FEWEST_ASKED, MOST_STUDENTS = 3000, 5000
MOST_ADDED = 40
"""Columns that a unit's scorecard may use besides those of its rules."""
LONGEST_CONCEPT, LONGEST_RISK = 5, 40
"""Conditions in a scorecard."""
FAINT = 1.15
"""A free unit with a lower odds ratio has learnt nothing worth saying."""
LEAST_FLAGGED = 0.1


class FreeUnit(BaseModel):
    """`card` says for whom it raises the risk. `odds_ratio` compares its 90th and 10th centiles."""

    odds_ratio: float
    card: Scorecard


class Agreement(BaseModel):
    """Of `students`, how many the network and the scorecards call at risk, and how many both do."""

    students: int
    network: int
    cards: int
    both: int

    @property
    def share(self) -> float:
        return 1 - (self.network + self.cards - 2 * self.both) / self.students


class Lessons(BaseModel):
    """The network calls a student at risk above `cut`, and the last of `cards` reads that back."""

    judged: list[Judged]
    left_out: list[Condition]
    absent: list[str]
    free: list[FreeUnit]
    cards: list[Scorecard]
    cut: float
    agreement: Agreement


def lessons_of(
    model: KBANNClassifier, students: pd.DataFrame, bands: np.ndarray, unseen: pd.DataFrame
) -> Lessons:
    """From the `students` that `model` learnt from. Only the agreement is counted on `unseen`."""
    rows = content_order(students, bands)[:MOST_STUDENTS]
    students, at_risk = students.iloc[rows], bands[rows] == 0
    # Where being at risk is rare, "nobody" would agree with a cut at one half almost perfectly.
    cut = min(0.0, float(np.quantile(model.signals(students).units[:, -1], 1 - LEAST_FLAGGED)))
    asked = with_variations(students, FEWEST_ASKED)
    free = _free_units(model, asked, len(students))
    cards = _cards(model, asked, len(students), [unit.card for unit in free], cut)
    by_network = model.signals(unseen).units[:, -1] > cut
    by_cards = follow(cards, unseen)[cards[-1].concept]

    written, used = parse_rules(model.rules), model.network_.rules
    kept = {(each.line, fold(each.name)) for clause in used.clauses for each in clause.conditions}
    conditions = [each for clause in written.clauses for each in clause.conditions]
    return Lessons(
        judged=judge(model, students, at_risk),
        left_out=[each for each in conditions if (each.line, fold(each.name)) not in kept],
        absent=written.absent(informative(students)),
        free=free,
        cards=cards,
        cut=expit(cut),
        agreement=Agreement(
            students=len(unseen),
            network=by_network.sum(),
            cards=by_cards.sum(),
            both=(by_network & by_cards).sum(),
        ),
    )


def _free_units(model: KBANNClassifier, students: pd.DataFrame, real: int) -> list[FreeUnit]:
    units: list[FreeUnit] = []
    for at, odds in enumerate(model.signals(students).free.T):
        added = expit(odds) * model.weights_.free_to_bands[at, 0]
        low, high = np.quantile(added[:real], [0.1, 0.9])
        if (odds_ratio := np.exp(high - low)) >= FAINT:
            name = f"Free unit {at + 1}" if model.free_units > 1 else "Free unit"
            raised = added - (low + high) / 2
            columns = _strongest(model, students, model.weights_.free[:, at])
            offers = [
                offer for column in columns for offer in offers_of(students[column], raised, real)
            ]
            card = scorecard(unused(name, model.network_.concepts), raised, offers, LONGEST_CONCEPT)
            units.append(FreeUnit(odds_ratio=odds_ratio, card=card))
    return units


def _cards(
    model: KBANNClassifier, students: pd.DataFrame, real: int, free: list[Scorecard], cut: float
) -> list[Scorecard]:
    """A card for each concept, made from what feeds its unit in the network."""
    network, units = model.network_, model.signals(students).units
    cards = list(free)
    beneath: dict[str, list[str]] = {}
    for concept, unit in network.concepts.items():
        is_top = unit == units.shape[1] - 1
        odds = units[:, unit] - cut * is_top
        own = [link.condition for link in network.links if link.clause.concept == concept]
        # A concept holds by degrees, which only cuts of the columns beneath it can tell.
        beneath[concept] = [
            column
            for each in own
            for column in (beneath[each.name] if each.is_concept else [each.name])
        ]
        weak = _strongest(model, students, model.weights_.weak[:, unit])
        holds = follow(cards, students)
        used = [each.name for each in own if each.is_concept]
        offers = [
            Offer(Condition(name, "concept"), holds[name])
            for name in used + [card.concept for card in free if is_top]
        ]
        for column in dict.fromkeys([*beneath[concept], *weak]):
            offers += offers_of(students[column], odds, real)
        cards.append(scorecard(concept, odds, offers, LONGEST_RISK if is_top else LONGEST_CONCEPT))
    return cards


def _strongest(model: KBANNClassifier, students: pd.DataFrame, weights: np.ndarray) -> list[str]:
    moved = pd.Series(model.column_weights(students, weights))
    return moved[moved > 0].nlargest(MOST_ADDED).index.tolist()
