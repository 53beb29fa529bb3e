"""Tidy tables of the Bayesian network, and of the trees that learn term by term."""

from collections.abc import Iterator

from forewarn.report.findings import Findings
from forewarn.report.rule_words import sentence
from forewarn.report.tables import Tidy

_TREE = {"model": "The tree's short name"}


def family_tables(findings: Findings) -> Iterator[Tidy]:
    trees, wording = findings.terms.trees, findings.settings.wording
    yield Tidy(
        "terms",
        "tree that learns term by term, and closed term",
        _TREE
        | {
            "term": "The term",
            "place": "1 for the earliest",
            "students": "Its students",
            "newcomers": "Those with no row in an earlier term",
            "auc": "The at-risk AUC on newcomers, before learning the term; empty with too few",
            "low": "The low end of its 95% interval",
            "high": "The high end of its 95% interval",
            "auc_of_all": "The same with returning students, who may flatter it",
            "leaves": "The tree's leaves after learning the term",
        },
        [
            (name, step.term, place, step.students, step.newcomers, *auc, of_all, step.leaves)
            for name, tree in trees.items()
            for place, step in enumerate(tree.steps, start=1)
            for auc in [step.auc.model_dump().values() if step.auc else [None] * 3]
            for of_all in [step.auc_of_all.value if step.auc_of_all else None]
        ],
    )
    yield Tidy(
        "term_rules",
        "leaf of a tree that has learnt every closed term",
        _TREE
        | {
            "rule": "The rule in words",
            "students": "The students who fit it; weighted, for the fuzzy tree",
            "at_risk": "The share of those who were at risk",
        },
        [
            (name, sentence(rule, wording, findings.bands.names), rule.students, rule.shares[0])
            for name, tree in trees.items()
            for rule in tree.description.rules
            if rule.conditions
        ],
    )
    yield Tidy(
        "term_importance",
        "tree that learns term by term, and predictor that it relies on",
        _TREE
        | {
            "column": "The predictor",
            "name": "Its plain name",
            "share": "Its share of the permutation importance on the last term",
        },
        [
            (name, column, wording.name(column), share)
            for name, tree in trees.items()
            for column, share in tree.importance.items()
        ],
    )
    yield Tidy(
        "influences",
        "arrow of the Bayesian network",
        {
            "parent": "The predictor that it leaves",
            "child": "The one that it enters; empty for the outcome",
            "mean": "How far the parent moves the child's shares on average, from 0 to 1",
            "maximum": "How far at most",
        },
        [
            (edge.parent, edge.child, edge.mean, edge.maximum)
            for name in findings.settings.candidates.models
            for edge in findings.trainings[name].description.edges or []
        ],
    )
