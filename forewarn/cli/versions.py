from pathlib import Path

from forewarn.cli.terminal import show_table
from forewarn.operations.what_changed import what_changed
from forewarn.study import paths
from forewarn.study.metrics import Metrics
from forewarn.study.versions import issued_lists, runs_of


def main(study: Path) -> None:
    lists = {run.commit for run in issued_lists(study)}
    runs = [run for run in runs_of(study) if run.is_full or run.commit in lists]
    if not runs:
        print(f"{study} has no version yet. `forewarn run` makes one.")
        return
    rows = []
    for before, run in zip([None, *runs], runs, strict=False):
        figures = ["(a list only)", "", ""]
        if not run.settings.outcome.history:
            figures = ["(rules alone)", "", ""]
        elif run.is_full:
            metrics = run.record(paths.METRICS, Metrics)
            best = metrics.models[metrics.champion]
            figures = [metrics.champion, f"{best.auc:.3f}", f"{best.accuracy:.3f}"]
        name = f"{run.name} (withdrawn)" if run.withdrawn else run.name
        rows.append([name, f"{run.made:%Y-%m-%d %H:%M}", *figures, what_changed(run, before)])
    show_table(["version", "date", "champion", "at-risk AUC", "accuracy", "what changed"], rows)
