"""One student in the teacher's own concepts, such as "Low engagement"."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from forewarn.dashboard.parts import aside, card, meter, table
from forewarn.dashboard.student import Student
from forewarn.errors import InputError
from forewarn.knowledge.rules import TOP, Condition, in_words
from forewarn.knowledge.untrained import RulesAlone
from forewarn.models.kbann import KBANNClassifier
from forewarn.settings.watchlist import Wording
from forewarn.study import paths
from forewarn.watchlist.reasons import stated
from forewarn.watchlist.unvalidated import UnvalidatedModel

TITLE = "By your own rules"
REFINED = (
    "These are the concepts of rules.txt, as the knowledge-based network refined them on past "
    "students."
)
AS_WRITTEN = "These are the concepts of rules.txt as written, with no learning from past students."


def layout(student: Student) -> list[Component]:
    """A card, if the study's rules have concepts, whichever model is in use."""
    study = student.results.study
    if isinstance(student.final, UnvalidatedModel):
        final = student.final
        return concept_cards(final.rules, student.values, student.wording, final.left_out)
    if "kbann" not in study.settings.candidates.trained:
        return []
    model = student.results.model(paths.candidate("kbann").model)
    if student.at_main_checkpoint:
        return concept_cards(model, student.values, student.wording)
    # The network's weights are for one day's features. The rules themselves hold on any day.
    try:
        rules = RulesAlone(model.rules, model.optional)
        rules.fit(student.cohort[student.columns.predictors])
    except InputError:  # none of the rules' features exists this week
        return []
    return concept_cards(rules, student.values, student.wording)


def concept_cards(
    model: KBANNClassifier | RulesAlone, values: pd.DataFrame, wording: Wording, remark: str = ""
) -> list[Component]:
    """A card for the one student in `values`, with concerns first. None if there is no concept."""
    rules, degrees = model.network_.rules, model.concepts(values).iloc[0].drop(TOP)
    if degrees.empty:
        return []
    leanings = pd.Series(rules.leanings)[degrees.index]
    concern = (leanings * (degrees - 0.5)).sort_values(ascending=False, kind="stable")
    answers = (degrees > 0.5).map({True: "yes", False: "no"})

    def fact(condition: Condition) -> str:
        name = condition.name
        if condition.is_concept:
            return f"{in_words(name)}: {answers[name]}"
        return stated(name, values[name].iloc[0], wording)[0]

    rows = []
    for concept in concern.index:
        clauses = [clause for clause in rules.clauses if clause.concept == concept]
        facts = [fact(each) for clause in clauses for each in clause.conditions]
        answer = answers[concept].capitalize()
        rows.append(
            [
                in_words(concept),
                html.B(f"● {answer}") if concern[concept] > 0 else f"○ {answer}",
                meter(degrees[concept]),
                "; ".join(dict.fromkeys(facts)),
            ]
        )
    source = AS_WRITTEN if isinstance(model, RulesAlone) else REFINED
    return [
        card(
            TITLE,
            table(["Concept", "Holds", "How far", "Goes by"], rows, "concepts"),
            aside(f"{source} A cause for concern is marked ●. {remark}".strip()),
            kind="across screen",  # on paper, the page keeps to one sheet
        )
    ]
