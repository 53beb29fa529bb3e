from typing import cast

from forewarn.compare.terms import learn_term_by_term
from forewarn.models.registry import variants
from forewarn.models.streams.base import StreamClassifier
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.cohort import CohortSummary


def run(study: Workspace) -> None:
    settings, cohort = study.settings, study.record(paths.COHORT, CohortSummary)
    trees: dict[str, StreamClassifier] = {
        name: cast(StreamClassifier, variants(name, settings.models, settings.seed)[0])
        for name in settings.term_by_term.models
    }
    past = study.table(paths.ALL)
    found = learn_term_by_term(trees, past, study.schema.columns, cohort, settings.seed)
    study.write_record(paths.TERMS, found)
    study.write_model(paths.TERM_TREES, {name: trees[name] for name in found.trees})
