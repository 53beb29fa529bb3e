"""All that the report says, gathered from a study. Every part is an aggregate."""

import hashlib
from dataclasses import dataclass

from forewarn.compare.champion import Choice
from forewarn.compare.comparison import Comparison
from forewarn.compare.terms import TermByTerm
from forewarn.compare.training import Training
from forewarn.drivers.records import DriverStudy
from forewarn.explain.overview import Overview
from forewarn.lessons.overview import Lessons
from forewarn.settings.study import Settings
from forewarn.study import paths
from forewarn.study.store import Artefacts
from forewarn.synthesis.quality import SampleScores
from forewarn.tables.bands import Bands
from forewarn.tables.check_report import CheckReport
from forewarn.tables.cohort import BAND, CohortSummary
from forewarn.tables.leaks import Leak
from forewarn.tables.split import ENOUGH_AT_RISK, SplitSummary
from forewarn.watchlist.horizon import Horizon
from forewarn.watchlist.trial import Audit


@dataclass(frozen=True)
class Findings:
    """`settings` include built features among the columns, with their plain names."""

    settings: Settings
    data_md5: str
    cohort: CohortSummary
    checks: CheckReport
    bands: Bands
    split: SplitSummary
    allowed_leaks: list[Leak]
    trainings: dict[str, Training]
    lessons: Lessons | None
    choice: Choice
    comparison: Comparison
    audit: Audit
    explanations: Overview
    drivers: DriverStudy | None
    samples: dict[str, SampleScores]
    plotted: list[Horizon]
    terms: TermByTerm

    @property
    def horizons(self) -> list[Horizon]:
        """The plotted checkpoints and the main one, in order. A plain table has none."""
        listing, day = self.audit.listing, self.settings.checkpoints.main
        if day is None:
            return []
        main = Horizon(
            day=day,
            students=listing.students,
            at_risk=listing.at_risk,
            auc=self.comparison.scores[self.choice.champion].auc,
            caught=listing.champion.caught,
        )
        others = [horizon for horizon in self.plotted if horizon.day != day]
        return sorted([main, *others], key=lambda horizon: horizon.day)


def gather(study: Artefacts) -> Findings:
    schema = study.schema
    wording = schema.worded(study.settings.wording)
    settings = study.settings.model_copy(update={"columns": schema.columns, "wording": wording})
    # At a checkpoint, those who have already left are on neither side.
    train, test = study.table(paths.TRAIN)[BAND], study.table(paths.TEST)[BAND]
    split = study.record(paths.SPLIT_SUMMARY, SplitSummary)
    at_risk = int((test == 0).sum())
    sizes = {"train": len(train), "test": len(test), "test_at_risk": at_risk}
    split = split.model_copy(update=sizes | {"can_rank": at_risk >= ENOUGH_AT_RISK})
    return Findings(
        settings=settings,
        data_md5=hashlib.md5(study.read(paths.PAST), usedforsecurity=False).hexdigest(),
        cohort=study.record(paths.COHORT, CohortSummary),
        checks=study.record(paths.CHECKS, CheckReport),
        bands=study.record(paths.BANDS, Bands),
        split=split,
        allowed_leaks=study.record(paths.LEAKS, list[Leak]),
        trainings={
            name: study.record(paths.candidate(name).training, Training)
            for name in settings.candidates.trained
        },
        lessons=study.record(paths.LESSONS, Lessons) if settings.candidates.taught else None,
        choice=study.record(paths.CHOICE, Choice),
        comparison=study.record(paths.COMPARISON, Comparison),
        audit=study.record(paths.AUDIT, Audit),
        explanations=study.record(paths.EXPLANATIONS, Overview),
        drivers=study.record(paths.DRIVERS, DriverStudy) if settings.drivers.enabled else None,
        plotted=[study.record(paths.horizon(day), Horizon) for day in settings.checkpoints.plotted],
        terms=study.record(paths.TERMS, TermByTerm),
        samples={
            name: study.record(paths.sample_scores(name), SampleScores)
            for name in settings.synthesis.generators
        },
    )
