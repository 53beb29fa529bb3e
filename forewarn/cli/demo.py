import shlex
from pathlib import Path

from forewarn import TEMPLATE
from forewarn.cli import run
from forewarn.study import paths
from forewarn.study.create import SAMPLE, create_study


def main(study: Path) -> None:
    if not (study / paths.RAW / SAMPLE.name).exists():
        params, rules = ((TEMPLATE / path).read_bytes() for path in (paths.PARAMS, paths.RULES))
        create_study(study, {Path(SAMPLE.name): SAMPLE}, params, rules)
        print(f"Made {study}, a study of a simulated course. No real student is in it.")
    run.main(study, [])
    print(f"\nTo see the students as an adviser does: forewarn dashboard {shlex.quote(str(study))}")
