"""One module per stage of dvc.yaml. Each reads its inputs, calls the library and writes outputs."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from forewarn.study.store import Workspace


def run_stage(root: Path, name: str, arguments: Sequence[str]) -> None:
    import_module(f"forewarn.tasks.{name}").run(Workspace(root), *arguments)
