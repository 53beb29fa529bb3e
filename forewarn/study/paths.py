"""Where each file of a study lies, relative to its folder. dvc.yaml names the same paths."""

from dataclasses import dataclass
from pathlib import Path

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
LOCK = Path("dvc.lock")
STAMPS = Path("code.yaml")
METRICS = Path("metrics.json")

RAW = Path("data/raw")
RAW_PIN = Path("data/raw.dvc")
PREPARED = Path("data/prepared")
PAST = PREPARED / "past.parquet"
CURRENT = PREPARED / "current.parquet"
COHORT = PREPARED / "cohort.json"
CHECKS = PREPARED / "checks.json"
BANDED = PREPARED / "banded.parquet"
BANDS = PREPARED / "bands.json"
SPLIT = PREPARED / "split.parquet"
SPLIT_SUMMARY = PREPARED / "split.json"
STUDENT_EXPLANATIONS = PREPARED / "explanations"

MODELS = Path("models")
LISTS = Path("lists")
WATCHLIST = LISTS / "watchlist.csv"
WATCHLIST_XLSX = LISTS / "watchlist.xlsx"

REPORTS = Path("reports")
COMPARISON = REPORTS / "comparison.json"
AUDIT = REPORTS / "audit.json"
EXPLANATIONS = REPORTS / "explanations.json"
REPORT = REPORTS / "report.html"
MODEL_CARD = REPORTS / "model_card.md"

# Never versioned.
LOCAL = Path(".forewarn")
RUN_LOCK = LOCAL / "run.lock"
PREFECT_HOME = LOCAL / "prefect"


@dataclass(frozen=True)
class Checkpoint:
    """The files of one point in the course."""

    train: Path
    test: Path
    leaks: Path
    folder: Path
    choice: Path
    evaluated: Path
    recipe: Path
    final: Path


def checkpoint(name: str) -> Checkpoint:
    tables, folder = PREPARED / name, MODELS / name
    return Checkpoint(
        train=tables / "train.parquet",
        test=tables / "test.parquet",
        leaks=tables / "leaks.json",
        folder=folder,
        choice=folder / "champion/choice.json",
        evaluated=folder / "champion/evaluated.pkl",
        recipe=folder / "champion/recipe.pkl",
        final=folder / "final.pkl",
    )


@dataclass(frozen=True)
class Trained:
    """The files of one candidate or challenger. A challenger has no out-of-fold predictions."""

    model: Path
    out_of_fold: Path
    test: Path
    training: Path


def _trained(folder: Path) -> Trained:
    files = ("model.pkl", "out_of_fold.parquet", "test.parquet", "training.json")
    return Trained(*(folder / name for name in files))


def candidate(at: Checkpoint, name: str) -> Trained:
    return _trained(at.folder / "candidates" / ("graft_dnn" if name == "graft" else name))


def challenger(at: Checkpoint, generator: str, name: str) -> Trained:
    return _trained(at.folder / "synthetic" / generator / "challengers" / name)


def sample(at: Checkpoint, generator: str) -> Path:
    return at.folder / "synthetic" / generator / "sample.parquet"


def sample_scores(at: Checkpoint, generator: str) -> Path:
    return at.folder / "synthetic" / generator / "scores.json"
