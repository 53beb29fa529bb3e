"""The outcome in bands. Band 0 is at risk, and only the user says who is in it."""

from itertools import pairwise

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.errors import InputError
from forewarn.privacy import SMALLEST_GROUP
from forewarn.settings.data import Outcome, TableSettings
from forewarn.tables.cells import commonest_first, is_among

FEWEST_STUDENTS = 30
SMALLEST_BAND = SMALLEST_GROUP
MOST_BANDS = 12


class Bands(BaseModel):
    names: list[str]
    counts: list[int]
    meaning: str

    @property
    def sentence(self) -> str:
        return f"At risk means {self.meaning}: {self.counts[0]:,} of {sum(self.counts):,}"


def discretise(past: pd.DataFrame, settings: TableSettings) -> tuple[np.ndarray, Bands]:
    """Each past student's band. Refuses bands too small to learn from and test on."""
    codes, bands = assign_bands(past, settings)
    if fault := shortage(bands, settings):
        raise InputError(f"{settings.data.file}: {fault}")
    return codes, bands


def assign_bands(past: pd.DataFrame, settings: TableSettings) -> tuple[np.ndarray, Bands]:
    """Each past student's band, however small the bands are."""
    outcome, values = settings.outcome, past[settings.columns.outcome]
    place = f"{settings.data.file}, column '{values.name}'"
    codes, names, meaning = (_by_cuts if outcome.cuts else _by_values)(place, values, outcome)
    # A blank is among past students only where the user said that it means at risk.
    if values.isna().any():
        codes, meaning = np.where(values.isna(), 0, codes), f"{meaning} or blank"
    if outcome.names and len(outcome.names) != len(names):
        raise InputError(
            f"outcome.names in params.yaml has {len(outcome.names)} names for {len(names)} bands. "
            "Give one for each band, the at-risk band first, or none."
        )
    counts = np.bincount(codes, minlength=len(names)).tolist()
    bands = Bands(names=outcome.names or names, counts=counts, meaning=meaning)
    return codes.astype(np.int64), bands


def shortage(bands: Bands, settings: TableSettings) -> str | None:
    """Why these bands are too small for a study, if they are."""
    total = sum(bands.counts)
    if total < FEWEST_STUDENTS:
        return (
            f"there are too few past students: {total}, where a study needs {FEWEST_STUDENTS}. "
            "Add earlier terms or other classes."
        )
    if bands.counts[0] < SMALLEST_BAND:
        return (
            f"too few students are at risk. {bands.sentence}, and a study needs {SMALLEST_BAND}. "
            "Add earlier terms, or widen the band (--cuts or --at-risk; outcome.cuts or "
            "outcome.at_risk in params.yaml)."
        )
    counts = zip(bands.names, bands.counts, strict=True)
    if small := [f"'{name}' has {count}" for name, count in counts if count < SMALLEST_BAND]:
        if settings.outcome.cuts:
            remedy = "Move or remove a cut (--cuts; outcome.cuts in params.yaml)."
        elif len(bands.names) == 2:
            remedy = "Add earlier terms, or narrow who is at risk (--at-risk; outcome.at_risk)."
        else:
            remedy = (
                "In params.yaml, add the value to outcome.at_risk or outcome.drop, or set "
                "outcome.merge_others to true."
            )
        return f"each band needs {SMALLEST_BAND} students, but {', '.join(small)}. {remedy}"
    return None


def describe_values(values: pd.Series) -> str:
    """The values with their counts, unless the column may hold something other than outcomes."""
    counts = commonest_first(values)
    if len(counts) > min(25, max(counts.sum() / 3, 2)):
        return f"{len(counts):,} different values"
    return ", ".join(f"'{value}' ({count:,})" for value, count in counts.items()) or "no value"


def _by_cuts(place: str, scores: pd.Series, outcome: Outcome) -> tuple[np.ndarray, list[str], str]:
    cuts = outcome.cuts
    # A score on a cut belongs to the band above.
    codes = np.searchsorted(cuts, scores, side="right")
    lowest = -np.inf if scores.isna().any() else scores.min()
    if scores.min() == scores.max() and lowest > -np.inf:
        raise InputError(
            f"{place} has one value only, so there is only one band. Name another outcome "
            "(--target), or add students with other outcomes."
        )
    if cuts[0] <= lowest or cuts[-1] > scores.max():
        raise InputError(
            f"{place} runs from {scores.min():g} to {scores.max():g}, so cutting it at "
            f"{', '.join(f'{cut:g}' for cut in cuts)} leaves a band empty. Give cuts that fit "
            "this scale (--cuts; outcome.cuts in params.yaml)."
        )
    between = [f"{low:g} to under {high:g}" for low, high in pairwise(cuts)]
    names = [f"Below {cuts[0]:g}", *between, f"{cuts[-1]:g} or more"]
    meaning = f"{scores.name} below {cuts[0]:g}"
    return codes, ["Bad", "Average", "Good"] if len(cuts) == 2 else names, meaning


def _by_values(
    place: str, values: pd.Series, outcome: Outcome
) -> tuple[np.ndarray, list[str], str]:
    if values.nunique() + values.isna().any() == 1:
        raise InputError(
            f"{place} has only {describe_values(values)}, so there is only one band. Name another "
            "outcome (--target), or add students with other outcomes."
        )
    spelt = []
    for value in outcome.at_risk:
        found = values[is_among(values, [value])]
        if found.empty:
            raise InputError(
                f"{place}: no past student has the value '{value}' (--at-risk; outcome.at_risk "
                f"in params.yaml). It holds {describe_values(values)}."
            )
        spelt.append(found.iloc[0])
    others = sorted(set(values.dropna()) - set(spelt))
    if not others:
        raise InputError(
            f"{place}: every past student is at risk, so there is only one band. Name fewer "
            "values (--at-risk; outcome.at_risk in params.yaml)."
        )
    at_risk = " or ".join(dict.fromkeys(spelt))
    meaning = f"{values.name} is {at_risk}"
    if outcome.merge_others and len(others) > 1:
        return values.isin(others).to_numpy(int), [at_risk, "Not at risk"], meaning
    if len(others) >= MOST_BANDS:
        raise InputError(
            f"{place} has {values.nunique():,} different values, and a study takes {MOST_BANDS} "
            "bands at most. Cut a score into bands (--cuts; outcome.cuts in params.yaml), or set "
            "outcome.merge_others to true."
        )
    return pd.Index(others).get_indexer(values) + 1, [at_risk, *others], meaning
