"""What the data made of each condition of the rules."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import expit
from scipy.stats import fisher_exact

from forewarn.knowledge.network import Link, propagate
from forewarn.knowledge.rules import Condition
from forewarn.models.kbann import KBANNClassifier
from forewarn.privacy import SMALLEST_GROUP

Verdict = Literal["strengthened", "kept", "weakened", "unproven", "contradicted"]
STRONGER, WEAKER, REVERSED = 1.25, 0.8, -0.25
BEYOND_CHANCE = 0.05


class Group(BaseModel):
    students: int
    at_risk: float


class Judged(BaseModel):
    """A condition of `concept`. `weight` is the factor by which training changed its sway over the
    risk, where that of the median condition is 1.

    `groups` are those who meet it and those who do not, among the students who meet the rest of its
    clause. It is None if either is too small to describe.
    """

    concept: str
    condition: Condition
    clause: int
    weight: float
    groups: tuple[Group, ...] | None
    verdict: Verdict


def judge(model: KBANNClassifier, students: pd.DataFrame, at_risk: np.ndarray) -> list[Judged]:
    """Every condition, in the order of the file."""
    network, signals = model.network_, model.signals(students)
    truths = expit(network.log_odds(students))
    before = truths, network.untrained(truths), network.weights, network.biases
    after = expit(signals.gauges), signals.units, model.weights_.links, signals.offsets
    if not network.links:
        return []
    holds, known = _as_logic(model, students)
    sways = np.array(
        [
            [_sway(link, network.depth, *state) for link in network.links]
            for state in (before, after)
        ]
    )
    ratios = np.divide(sways[1], sways[0], out=np.zeros(len(network.links)), where=sways[0] != 0)
    # Training scales all rules together, to turn certainties into odds. That is no verdict on any.
    weights = ratios / (np.median(np.abs(ratios)) or 1.0)
    judged = []
    for link, weight in zip(network.links, weights, strict=True):
        rest = [
            holds[other] for other in network.links if other.clause == link.clause and other != link
        ]
        among = np.all([known[link], *rest], axis=0)
        sides = at_risk[among & holds[link]], at_risk[among & ~holds[link]]
        groups, evidence = None, None
        if min(map(len, sides)) >= SMALLEST_GROUP:
            groups = tuple(Group(students=len(side), at_risk=side.mean()) for side in sides)
            evidence = _evidence(*sides, network.rules.leanings[link.clause.concept])
        judged.append(
            Judged(
                concept=link.clause.concept,
                condition=link.condition,
                clause=network.rules.clauses.index(link.clause),
                weight=weight,
                groups=groups,
                verdict=_verdict(weight, evidence),
            )
        )
    return sorted(judged, key=lambda each: (each.condition.line, each.clause))


def _evidence(meeting: np.ndarray, failing: np.ndarray, leaning: int) -> int | None:
    """1 if the outcomes differ beyond chance as the rules expect, -1 if the other way, else 0."""
    if not leaning:
        return None
    counts = [[side.sum(), (~side).sum()] for side in (meeting, failing)]
    differ = fisher_exact(counts).pvalue < BEYOND_CHANCE
    return int(differ * leaning * np.sign(meeting.mean() - failing.mean()))


def _verdict(weight: float, evidence: int | None) -> Verdict:
    if evidence == -1 or (weight < REVERSED and evidence != 1):
        return "contradicted"
    if evidence != 1:
        return "unproven"
    return "strengthened" if weight > STRONGER else "weakened" if weight < WEAKER else "kept"


def _sway(
    link: Link,
    depth: int,
    truths: np.ndarray,
    units: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
) -> float:
    """The mean change in the log-odds of risk when one link's source goes from off to on."""
    source = np.hstack([truths, expit(units)])[:, [link.source]]
    into = weights[link.source] * (np.arange(weights.shape[1]) == link.unit)
    off, on = (
        propagate(truths, weights, offsets + (end - source) * into, depth, expit) for end in (0, 1)
    )
    return float((on - off)[:, -1].mean())


def _as_logic(
    model: KBANNClassifier, students: pd.DataFrame
) -> tuple[dict[Link, np.ndarray], dict[Link, np.ndarray]]:
    """Who meets each condition with crisp thresholds, and for whom that is known."""
    network = model.network_
    concepts = {name: np.zeros(len(students), dtype=bool) for name in network.concepts}
    holds, known = {}, {}
    for clause in network.rules.clauses:
        links = [link for link in network.links if link.clause == clause]
        for link in links:
            if link.condition.is_concept:
                true, known[link] = concepts[link.condition.name], np.ones(len(students), bool)
            else:
                gauge = network.gauges[link.source]
                true, known[link] = (
                    gauge.holds(students[gauge.column]),
                    gauge.knows(students[gauge.column]),
                )
            holds[link] = (true != link.condition.negated) & known[link]
        concepts[clause.concept] |= np.all([holds[link] for link in links], axis=0)
    return holds, known
