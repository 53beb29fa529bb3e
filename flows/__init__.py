"""Prefect flows over a study's dvc.yaml. `run_study` is the one to call from your own flows."""

from typing import Any

__all__ = ["run_study"]


def __getattr__(name: str) -> Any:
    # Importing Prefect takes over a second, which a run with nothing to do should not pay.
    if name == "run_study":
        from forewarn.flows.study import run_study

        return run_study
    raise AttributeError(name)
