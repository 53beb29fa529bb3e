"""All that the report says, gathered from a study. Every part is an aggregate."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from forewarn.compare.champion import Choice
from forewarn.compare.comparison import Comparison
from forewarn.compare.training import Training
from forewarn.explain.overview import Overview
from forewarn.settings.study import Settings
from forewarn.study import paths
from forewarn.study.store import Artefacts
from forewarn.synthesis.quality import SampleScores
from forewarn.tables.bands import Bands
from forewarn.tables.checks import CheckReport
from forewarn.tables.cohort import CohortSummary
from forewarn.tables.leaks import Leak
from forewarn.tables.split import SplitSummary
from forewarn.watchlist.trial import Audit


@dataclass(frozen=True)
class Findings:
    settings: Settings
    data_md5: str
    cohort: CohortSummary
    checks: CheckReport
    bands: Bands
    split: SplitSummary
    allowed_leaks: list[Leak]
    trainings: dict[str, Training]
    choice: Choice
    comparison: Comparison
    audit: Audit
    explanations: Overview
    samples: dict[str, SampleScores]


def gather(study: Artefacts) -> Findings:
    settings, at = study.settings, study.main
    return Findings(
        settings=settings,
        data_md5=hashlib.md5(
            study.read(Path(settings.data.file)), usedforsecurity=False
        ).hexdigest(),
        cohort=study.record(paths.COHORT, CohortSummary),
        checks=study.record(paths.CHECKS, CheckReport),
        bands=study.record(paths.BANDS, Bands),
        split=study.record(paths.SPLIT_SUMMARY, SplitSummary),
        allowed_leaks=study.record(at.leaks, list[Leak]),
        trainings={
            name: study.record(paths.candidate(at, name).training, Training)
            for name in settings.candidates.trained
        },
        choice=study.record(at.choice, Choice),
        comparison=study.record(paths.COMPARISON, Comparison),
        audit=study.record(paths.AUDIT, Audit),
        explanations=study.record(paths.EXPLANATIONS, Overview),
        samples={
            name: study.record(paths.sample_scores(at, name), SampleScores)
            for name in settings.synthesis.generators
        },
    )
