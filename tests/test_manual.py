"""The manual's links lead somewhere, its commands exist, and its code runs."""

import doctest
import importlib
import pkgutil
import re
import shlex

import pytest
from markdown_it import MarkdownIt

import forewarn
from forewarn import TEMPLATE
from forewarn.cli.arguments import build_parser

PAGES = sorted(
    page for pattern in ("*.md", "docs/**/*.md", "examples/*.md") for page in TEMPLATE.glob(pattern)
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TEMPLATE)))


def tokens(page):
    for block in MarkdownIt().enable("table").parse(page.read_text()):
        yield block
        yield from block.children or ()


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    for target in targets:
        if target and not target.startswith("https://"):
            file, _, anchor = target.partition("#")
            yield (page.parent / file).resolve() if file else page.resolve(), anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in links(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors(file), f"{file.name}#{anchor}"


def test_every_page_is_linked_from_the_readme_or_the_methods():
    indexes = (TEMPLATE / "README.md", TEMPLATE / "docs/methods.md")
    linked = {file for index in indexes for file, _ in links(index)}
    assert {page.resolve() for page in TEMPLATE.glob("docs/**/*.md")} <= linked


def test_commands_have_options_that_exist():
    scripts = (token.content for page in PAGES for token in tokens(page) if token.info == "sh")
    lines = "".join(scripts).replace("\\\n", " ").splitlines()
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("forewarn ")]
    assert len(commands) > 20
    for _, *words in commands:
        build_parser().parse_args(words)


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("python", "midterm is"),
        ("rules", "AtRisk"),
        ("drivers", "value="),
        ("methods/comparison", "p_holm"),
        ("methods/explanations", "midterm"),
        ("methods/fairness", "gender"),
        ("methods/synthetic-data", "0.9"),
    ],
)
def test_the_python_runs(page, shown, quick, tmp_path, monkeypatch, capsys):
    (tmp_path / "demo-study").symlink_to(quick)
    monkeypatch.chdir(tmp_path)
    blocks = tokens(TEMPLATE / f"docs/{page}.md")
    exec("".join(block.content for block in blocks if block.info == "python"), {})
    assert shown in capsys.readouterr().out


def test_the_examples_in_docstrings_hold():
    folder = forewarn.__path__[:1]
    names = [module.name for module in pkgutil.walk_packages(folder, "forewarn.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 5
    assert not any(result.failed for result in results)
