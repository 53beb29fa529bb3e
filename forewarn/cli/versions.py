import json
from pathlib import Path

from forewarn.cli.terminal import show_table
from forewarn.errors import InputError
from forewarn.study import paths
from forewarn.study.differences import differences, same_test_students
from forewarn.study.history import History
from forewarn.study.metrics import Metrics
from forewarn.study.versions import Version, issued_lists, open_version, runs_of

FIGURES = {"auc": "at-risk AUC", "accuracy": "accuracy", "log_loss": "log loss"}


def main(study: Path, compared: list[str]) -> None:
    if not compared:
        _show_all(study)
    elif len(compared) == 2:
        old, new = (open_version(study, name) for name in compared)
        _show_inputs(old, new)
        _show_figures(old, new)
    else:
        raise InputError("Name two versions to compare, such as v1 v2, or none to list them all.")


def _show_all(study: Path) -> None:
    lists = {run.commit for run in issued_lists(study)}
    runs = [run for run in runs_of(study) if run.is_full or run.commit in lists]
    if not runs:
        if History(study).managed:
            print(f"{study} has no version yet. `forewarn run` makes one.")
        else:
            print(f"{study} keeps no versions, since `forewarn init` did not make its repository.")
        return
    rows = []
    for before, run in zip([None, *runs], runs, strict=False):
        figures = ["(a list only)" if run.settings.outcome.history else "(rules alone)", "", ""]
        if metrics := _metrics(run):
            best = metrics.models[metrics.champion]
            figures = [metrics.champion, f"{best.auc:.3f}", f"{best.accuracy:.3f}"]
        name = f"{run.name} (withdrawn)" if run.withdrawn else run.name
        changes = differences(before, run).summary if before else "first run"
        rows.append([name, f"{run.made:%Y-%m-%d %H:%M}", *figures, changes])
    show_table(["version", "date", "champion", "at-risk AUC", "accuracy", "what changed"], rows)


def _show_inputs(old: Version, new: Version) -> None:
    found, rows = differences(old, new), []
    for path, (before, after) in found.raw.items():
        state = "changed" if before and after else "added" if after else "removed"
        rows.append([path.as_posix(), "", state])
    if found.scoring_date:
        rows.append(["scoring date", *(str(day or "none") for day in found.scoring_date)])
    for key, values in found.settings.items():
        rows.append([key, *(json.dumps(each, ensure_ascii=False, default=str) for each in values)])
    if found.rules:
        rows.append([paths.RULES.as_posix(), "", "changed"])
    if found.code:
        rows.append(["code or libraries", "", "changed"])
    if rows:
        show_table(["input", old.name, new.name], rows)
    else:
        print(f"{old.name} and {new.name} have the same data, settings, rules and code.")


def _show_figures(old: Version, new: Version) -> None:
    before, after = _metrics(old), _metrics(new)
    if not before or not after:
        print(f"\n{(new if before else old).name} has no test figures to compare.")
        return
    print()
    for run, metrics in ((old, before), (new, after)):
        print(
            f"{run.name}: champion {metrics.champion}, {metrics.students.test:,} test students. "
            f"{metrics.at_risk}."
        )
    print()
    rows = [
        [name, *(_both(before, after, name, figure) for figure in FIGURES)]
        for name in after.models | before.models
    ]
    show_table(["model", *FIGURES.values()], rows)
    if (same := same_test_students(old, new)) is not None:
        print(
            "\nBoth were tested on the same students."
            if same
            else "\nThe test students or their bands differ, which moves the figures by itself."
        )


def _metrics(run: Version) -> Metrics | None:
    tested = run.is_full and run.settings.outcome.history
    return run.record(paths.METRICS, Metrics) if tested else None


def _both(before: Metrics, after: Metrics, model: str, figure: str) -> str:
    old, new = (
        f"{getattr(metrics.models[model], figure):.3f}" if model in metrics.models else "none"
        for metrics in (before, after)
    )
    return old if old == new else f"{old} -> {new}"
