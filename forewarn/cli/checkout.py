from pathlib import Path

from forewarn.errors import InputError
from forewarn.study import paths
from forewarn.study.versions import open_version


def main(study: Path, version: str, to: Path) -> None:
    if any(to.resolve().is_relative_to((study / ours).resolve()) for ours in paths.STAGES_OWN):
        raise InputError(f"--to {to} is among the study's own files. Name another place.")
    run = open_version(study, version)
    run.copy_to(to)
    print(f"Wrote {run.name} to {to}. It holds student data, which `forewarn forget` cannot reach.")
