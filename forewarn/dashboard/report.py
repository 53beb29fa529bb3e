"""The report and the model card as Dash components, so that their words and charts exist once."""

import json
from collections.abc import Iterable
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, TreeBuilder

from dash import html
from dash.development.base_component import Component
from markdown_it import MarkdownIt

from forewarn.dashboard.parts import chart

VOID = ("br", "hr", "link", "meta")


class Report:
    def __init__(self, page: str) -> None:
        # Its scripts come last, and are nearly all of its bytes.
        self.page = _parse(page.partition("<script>")[0])

    @property
    def headline(self) -> str:
        return self.page.findtext(".//p[@class='headline']", "")

    def headings(self, names: Iterable[str]) -> dict[str, str]:
        """Those of the sections with these `names`."""
        return {name: self.page.findtext(f".//section[@id='{name}']/h2", name) for name in names}

    def section(self, name: str) -> Component | None:
        found = self.page.find(f".//section[@id='{name}']")
        return None if found is None else _component(found)


def model_card(markdown: str) -> Component:
    """Only the card's structure is read as Markdown, so no name can become a link or a style."""
    reader = MarkdownIt("zero").enable(["escape", "heading", "list", "table"])
    card = _parse(reader.render(markdown))
    for element in card:
        element.tag = {"h1": "h2", "h2": "h3"}.get(element.tag, element.tag)
    return _component(card)


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tree = TreeBuilder()
        self.root = self.tree.start("section", {})

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tree.start(tag, {name: value or "" for name, value in attrs})
        if tag in VOID:
            self.tree.end(tag)

    def handle_endtag(self, tag: str) -> None:
        self.tree.end(tag)

    def handle_data(self, data: str) -> None:
        self.tree.data(data)


def _parse(page: str) -> Element:
    parser = _Parser()
    parser.feed(page)
    return parser.root


def _component(element: Element) -> Component:
    if figure := element.get("data-chart"):
        return chart(json.loads(figure), element.get("aria-label", ""))
    parts: list[str | Component | None] = [element.text]
    for child in element:
        parts += [_component(child), child.tail]
    # The line breaks between a template's tags are no content, and a table may not hold them.
    children = [part for part in parts if part is not None and part not in ("\n", "\n\n")]
    kind = getattr(html, element.tag.capitalize(), html.Span)
    return kind(children or None, className=element.get("class"))
