"""The graph of a teacher's concepts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import plotly.graph_objects as go

from forewarn.knowledge.rules import TOP, in_words
from forewarn.lessons.overview import Lessons
from forewarn.lessons.verdicts import Judged
from forewarn.report.rule_words import worded
from forewarn.report.style import BLUE, GREY, INK, ORANGE, label, named_rows, styled
from forewarn.settings.watchlist import Wording

COLOURS = {
    "strengthened": BLUE,
    "kept": INK,
    "weakened": "#8fb6e3",
    "unproven": "#b9bfc7",
    "contradicted": ORANGE,
    "learnt": "#2e8b6a",
}
type Place = tuple[float, float]


@dataclass
class _Graph:
    """Tests of columns are the rows on the left. A concept stands right of all that it needs."""

    judged: Sequence[Judged]
    wording: Wording
    rows: list[str] = field(default_factory=list)
    concepts: dict[str, Place] = field(default_factory=dict)
    joints: list[Place] = field(default_factory=list)
    edges: list[tuple[Place, Place, Judged | None]] = field(default_factory=list)

    def row(self, name: str) -> Place:
        self.rows.append(name)
        return 0, len(self.rows) - 1

    def place(self, concept: str) -> Place:
        if concept in self.concepts:
            return self.concepts[concept]
        own = [each for each in self.judged if each.concept == concept]
        feeds: list[tuple[Place, Judged | None]] = []
        for clause in dict.fromkeys(each.clause for each in own):
            parts = [(self._source(each), each) for each in own if each.clause == clause]
            if len(parts) == 1:
                feeds += parts
                continue
            self.joints.append(joint := self._after([source for source, _ in parts], 0.5))
            self.edges += [(source, joint, each) for source, each in parts]
            feeds.append((joint, None))
        self.concepts[concept] = here = self._after([source for source, _ in feeds], 1)
        self.edges += [(source, here, each) for source, each in feeds]
        return here

    def _source(self, judged: Judged) -> Place:
        condition = judged.condition
        if condition.is_concept:
            return self.place(condition.name)
        return self.row(worded(condition.worded(), self.wording, [condition.name]))

    def _after(self, sources: list[Place], step: float) -> Place:
        x = max(x for x, _ in sources) // 1 + step
        y = sum(y for _, y in sources) / len(sources)
        taken = sorted(b for a, b in [*self.concepts.values(), *self.joints] if a == x)
        for other in taken:
            y = other + 1 if abs(y - other) < 1 else y
        return x, y


def concept_chart(lessons: Lessons, wording: Wording) -> go.Figure:
    """Each condition's link has the colour of its verdict, and the width of its weight."""
    graph = _Graph(lessons.judged, wording)
    top = graph.place(TOP)
    figure = go.Figure()
    for start, end, judged in graph.edges:
        if not judged:
            _link(figure, start, end, {"color": GREY, "width": 1})
            continue
        negation = judged.condition.is_concept and judged.condition.negated
        width = 1 + 1.5 * min(abs(judged.weight), 3)
        line = {
            "color": COLOURS[judged.verdict],
            "width": width,
            "dash": "dot" if negation else None,
        }
        _link(figure, start, end, line, f"{judged.verdict}, weight {judged.weight:z.1f}")
    for unit in lessons.free:
        start = graph.row(f"{unit.card.concept} (no rule)")
        _link(figure, start, top, {"color": COLOURS["learnt"], "width": 2}, "learnt from the data")
    shown = [each.verdict for each in lessons.judged] + ["learnt"] * len(lessons.free)
    for verdict in filter(shown.__contains__, COLOURS):
        line = {"color": COLOURS[verdict], "width": 4}
        figure.add_scatter(x=[None], y=[None], mode="lines", name=verdict, line=line)

    for x, y in graph.joints:
        figure.add_annotation(x=x, y=y, text="and", bgcolor="white", font={"size": 11})
    for concept, (x, y) in graph.concepts.items():
        name = label(in_words(concept), 14, lines=2)
        figure.add_annotation(x=x, y=y, text=name, bgcolor="#f4f7fb", bordercolor=INK, borderpad=3)
    figure.update_annotations(showarrow=False)
    rows = max(len(graph.rows), *(y + 1 for _, y in graph.concepts.values()))
    figure.update_xaxes(visible=False, range=[0, top[0] + 0.3])
    figure.update_yaxes(named_rows(graph.rows) | {"range": [rows - 0.3, -0.7]}, showgrid=False)
    return styled(figure, 80 + int(42 * rows), legend_itemclick=False, legend_itemdoubleclick=False)


def _link(
    figure: go.Figure, start: Place, end: Place, line: dict[str, object], note: str = ""
) -> None:
    """It runs level until the last step, so as to pass between the concepts that it skips."""
    bend = max(start[0], end[0] - 0.8)
    figure.add_scatter(
        x=[start[0], bend, (bend + end[0]) / 2, end[0]],
        y=[start[1], start[1], (start[1] + end[1]) / 2, end[1]],
        mode="lines",
        line=line,
        showlegend=False,
        hovertext=note,
        hoverinfo="text",
    )
