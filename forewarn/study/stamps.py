"""Stamps of the code and libraries behind each stage, so that an upgrade reruns what it affects.

A stage's stamp covers every module that its task imports, directly or through others, and the
version of every library that those import. The sources are read and never run.
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import forewarn
from forewarn.study import paths

_HEADER = "# Stamps of forewarn's code and libraries. `forewarn run` keeps this file up to date.\n"
# A pattern, since parsing every module would add a third to a run that has nothing to do.
_IMPORT = re.compile(
    r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+)(?: as \w+)?(?: +#.*)?$)", re.M
)
_IMPORT_BY_NAME = re.compile(r'import_module\(f"(forewarn[\w.]*\.)\{')
_DISTRIBUTIONS = {
    "markdown_it": ["markdown-it-py"],
    "pandas": ["pandas", "pyarrow"],  # which writes its Parquet files
    "ruamel": ["ruamel.yaml"],
    "sklearn": ["scikit-learn"],
    "synthpop": ["synthpop-py"],
    "xgboost": ["xgboost", "xgboost-cpu"],
    "yaml": ["pyyaml"],
}


class Sources:
    """forewarn's modules as text, by name, with what each imports."""

    def __init__(self) -> None:
        package = Path(forewarn.__file__).parent
        self.files = dict(_modules(package, "forewarn"))
        if not (package / "tasks").is_dir():  # a checkout
            self.files |= _modules(forewarn.TEMPLATE / "tasks", "forewarn.tasks")
        self.text = {name: file.read_text("utf-8") for name, file in self.files.items()}
        self.imports = {name: set(self._imported_by(text)) for name, text in self.text.items()}

    @property
    def tasks(self) -> list[str]:
        return sorted(
            name.removeprefix("forewarn.tasks.")
            for name, text in self.text.items()
            if name.startswith("forewarn.tasks.") and "\ndef run(" in text
        )

    def behind(self, task: str) -> set[str]:
        """The modules that a task can reach: ours by their full names, and libraries."""
        found, fresh = set(), {f"forewarn.tasks.{task}"}
        while fresh:
            found |= fresh
            fresh = {other for name in fresh for other in self.imports.get(name, ())} - found
        return found

    def _imported_by(self, text: str) -> Iterator[str]:
        for origin, names, whole in _IMPORT.findall(text):
            library = (origin or whole).partition(".")[0]
            if library == "forewarn":
                parts = [f"{origin}.{name}" for name in re.findall(r"(\w+)(?: as \w+)?", names)]
                yield from (part if part in self.files else origin for part in parts)
                if whole:
                    yield whole
            elif library not in sys.stdlib_module_names:
                yield library
        for folder in _IMPORT_BY_NAME.findall(text):
            yield from (name for name in self.files if name.startswith(folder))


def stamps() -> bytes:
    """The content of code.yaml for the code that is running."""
    sources = Sources()
    behind = {task: sorted(sources.behind(task)) for task in sources.tasks}
    content = {name: _content(sources, name) for name in set().union(*behind.values())}
    lines = (_line(task, *(content[name] for name in names)) for task, names in behind.items())
    return b"".join([_HEADER.encode(), *lines, _template_line()])


def made_by_other_template(root: Path) -> bool:
    file = root / paths.STAMPS
    return not file.exists() or _template_line() not in file.read_bytes()


def library_versions(library: str) -> list[str]:
    """Empty for one that is optional and absent."""
    found = []
    for distribution in _DISTRIBUTIONS.get(library, [library]):
        try:
            found.append(version(distribution))
        except PackageNotFoundError:
            continue
    return found


def _modules(folder: Path, package: str) -> Iterator[tuple[str, Path]]:
    for file in folder.rglob("*.py"):
        parts = file.relative_to(folder).with_suffix("").parts
        yield ".".join([package, *parts]).removesuffix(".__init__"), file


def _content(sources: Sources, name: str) -> bytes:
    if name not in sources.files:
        return " ".join([name, *library_versions(name)]).encode()
    templates = sorted(sources.files[name].parent.glob("templates/*"))
    filled = templates if "jinja2" in sources.imports[name] else []
    return b"".join([sources.text[name].encode(), *(file.read_bytes() for file in filled)])


def _template_line() -> bytes:
    files = (forewarn.TEMPLATE / path for path in (paths.PIPELINE, paths.PARAMS))
    return _line("template", *(file.read_bytes() for file in files))


def _line(key: str, *contents: bytes) -> bytes:
    return f'{key}: "{hashlib.sha256(b"".join(contents)).hexdigest()[:12]}"\n'.encode()
