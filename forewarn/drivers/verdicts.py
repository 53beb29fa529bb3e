"""Tests each factor as a cause, and withholds what the data cannot bear."""

from collections.abc import Sequence

import pandas as pd

from forewarn.causal.analysis import ALPHA, Analysis, analyse
from forewarn.causal.sample import TooFewError
from forewarn.causal.treatment import make_treatment
from forewarn.compare.ranks import holm
from forewarn.drivers.cuts import set_treatments
from forewarn.drivers.halves import OUTCOME, Halves
from forewarn.drivers.records import Cause, Finding, Matched
from forewarn.drivers.twins import Twins
from forewarn.privacy import SMALLEST_GROUP
from forewarn.settings.drivers import Causes, adjustable, expand
from forewarn.tables.schema import Schema

TREATED = "@treated"
MOST_ROWS, MOST_CELLS = 40_000, 3_000_000
"""Of the matching half. A named treatment may be rare, so it gets every row."""


def judge_factors(
    halves: Halves, top: Sequence[str] | None, schema: Schema, settings: Causes, seed: int = 0
) -> list[Cause]:
    """The named treatments on everyone, then the `top` factors on the matching half.

    Covariates are fixed before any outcome is read. Where too few students left no `top`, nothing
    can be told of any predictor.
    """
    everyone, usable = halves.everyone, adjustable(schema.columns)
    twins = Twins(everyone[usable], schema.names)
    chosen = set_treatments(everyone[usable], settings)
    tests: list[tuple[Cause, Analysis | None]] = []
    for factor in dict.fromkeys([*settings.treatments, *(top or [])]):
        if named := factor in settings.treatments:
            students, treatment = everyone, make_treatment(everyone[factor])
        else:
            students = halves.matching[: min(MOST_ROWS, MOST_CELLS // len(usable))]
            treatment = make_treatment(halves.ranking[factor], outcome=halves.ranking[OUTCOME])
        treatment = chosen.get(factor, treatment)
        wanted = [name for name in expand(settings.covariates or usable, usable) if name != factor]
        after = [
            name
            for key, names in settings.after.items()
            if factor in expand([key], usable)
            for name in names
        ]
        later = expand(after, wanted)
        # A covariate that the user spelt out is kept, however like the factor it is.
        alike = [name for name in twins.of(factor) if name not in [*settings.covariates, *later]]
        cause = Cause(
            factor=factor,
            named=named,
            treatment=treatment,
            twins=[name for name in alike if name in wanted],
            later=later,
        )
        covariates = [name for name in wanted if name not in [*alike, *later]]
        table = students[[*covariates, OUTCOME]].assign(**{TREATED: treatment.assign(students)})
        tests.append(_tested(cause, table, covariates, settings.caliper, seed))
    untested = [] if top is not None else schema.columns.having("number", "category")
    return _judged(tests) + [
        Cause(factor=name, named=False, doubt="too few students")
        for name in untested
        if name not in settings.treatments
    ]


def _tested(
    cause: Cause, table: pd.DataFrame, covariates: list[str], caliper: float, seed: int
) -> tuple[Cause, Analysis | None]:
    # Nothing is said of a handful of students, not even the value that sets them apart.
    too_few = cause.model_copy(update={"doubt": "too few students", "treatment": None}), None
    if min((table[TREATED] == side).sum() for side in (0, 1)) < SMALLEST_GROUP:
        return too_few
    if not covariates:
        return cause.model_copy(update={"doubt": "nothing to match on"}), None
    try:
        analysis = analyse(table, TREATED, OUTCOME, covariates, caliper=caliper, seed=seed)
    except TooFewError:
        return too_few
    matching = analysis.matching
    pairs = len(matching.pairs)
    matched = Matched(
        treated=matching.treated,
        untreated=matching.untreated,
        pairs=pairs,
        stands_for=matching.stands_for,
        overlap=matching.overlap,
        balance=matching.balance if pairs >= SMALLEST_GROUP else [],
    )
    cause = cause.model_copy(update={"matched": matched, "doubt": analysis.doubt})
    return cause, analysis if analysis.doubt in (None, "failed the cross-check") else None


def _judged(tests: list[tuple[Cause, Analysis | None]]) -> list[Cause]:
    """Holm's family is every test that passed the checks made before its effect was known."""
    effects = {cause.factor: found.effect for cause, found in tests if found and found.effect}
    adjusted = dict(zip(effects, holm([effect.p for effect in effects.values()]), strict=True))
    causes = []
    for cause, found in tests:
        supported = adjusted.get(cause.factor, 1) < ALPHA
        # The cross-check matters only to a finding that would otherwise be supported.
        if found and found.effect and found.difference and not (supported and cause.doubt):
            finding = Finding(
                effect=found.effect,
                p=adjusted[cause.factor],
                difference=found.difference,
                doubly_robust=found.doubly_robust,
                on_treated=found.on_treated,
                gamma=found.gamma if supported else None,
                bounds=found.bounds if supported else {},
            )
            verdict = "supported" if supported else "not supported"
            cause = cause.model_copy(update={"finding": finding, "verdict": verdict, "doubt": None})
        causes.append(cause)
    return causes
