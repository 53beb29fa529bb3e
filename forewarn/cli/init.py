import shlex
from pathlib import Path
from typing import Any

from forewarn.cli.terminal import show_table
from forewarn.study import paths
from forewarn.study.create import create_study, params_for, refuse_taken
from forewarn.tables.bands import discretise
from forewarn.tables.propose import Choices, propose


def main(study: Path, data: Path, **choices: Any) -> None:
    refuse_taken(study)
    proposal = propose(data, Choices(**choices))
    settings, summary = proposal.settings, proposal.cohort.summary
    create_study(study, data, params_for(data, settings, proposal.reasons))

    roles = settings.columns.root
    show_table(
        ["column", "role", "why"], [(name, roles[name], proposal.reasons[name]) for name in roles]
    )
    _, bands = discretise(proposal.cohort.past, settings)
    counts = ", ".join(f"{name} {n:,}" for name, n in zip(bands.names, bands.counts, strict=True))
    print(f"\n{bands.sentence}. The bands are: {counts}.")
    students = {"past": summary.past, "current": summary.current}
    students |= {
        state: n for state, n in [("left", summary.left), ("dropped", summary.dropped)] if n
    }
    print(f"Students: {', '.join(f'{n:,} {state}' for state, n in students.items())}.")
    for note in proposal.notes:
        print(note)
    print(
        f"\nCheck the roles in {study / paths.PARAMS}, then: forewarn run {shlex.quote(str(study))}"
    )
