"""One module per stage of dvc.yaml. Each reads its inputs, calls the library and writes outputs."""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from forewarn.study.store import Workspace


def use_one_thread() -> None:
    """Call before NumPy is imported. Sums taken on several threads differ in their last digits,
    which would change every hash, and stages already run side by side."""
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"


def run_stage(root: Path, name: str, arguments: Sequence[str]) -> None:
    import_module(f"forewarn.tasks.{name}").run(Workspace(root), *arguments)
