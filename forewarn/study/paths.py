"""Where each file of a study lies, relative to its folder. dvc.yaml names the same paths."""

from dataclasses import dataclass
from pathlib import Path

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
LOCK = Path("dvc.lock")
STAMPS = Path("code.yaml")
TODAY = Path("today.yaml")
RULES = Path("rules.txt")
METRICS = Path("metrics.json")

RAW = Path("data/raw")
RAW_PIN = Path("data/raw.dvc")
PREPARED = Path("data/prepared")
PAST = PREPARED / "past/students.parquet"
CURRENT = PREPARED / "current/students.parquet"
COHORT = PREPARED / "cohort.json"
CHECKS = PREPARED / "checks.json"
READING = PREPARED / "current/reading.json"
BANDED = PREPARED / "banded.parquet"
BANDS = PREPARED / "bands.json"
SPLIT = PREPARED / "split.parquet"
SPLIT_SUMMARY = PREPARED / "split.json"
STUDENT_EXPLANATIONS = PREPARED / "explanations"

MAIN = "main"
"""The checkpoint at which all models are compared. A plain table has no other."""
PLAN = PREPARED / MAIN / "plan.json"
SCHEMA = PREPARED / MAIN / "schema.json"
TRAIN = PREPARED / MAIN / "train.parquet"
TEST = PREPARED / MAIN / "test.parquet"
ALL = PREPARED / MAIN / "all.parquet"
LEAKS = PREPARED / MAIN / "leaks.json"

MODELS = Path("models")
LESSONS = MODELS / MAIN / "candidates/kbann/lessons.json"
CHOICE = MODELS / MAIN / "champion/choice.json"
EVALUATED = MODELS / MAIN / "champion/evaluated.pkl"
RECIPE = MODELS / MAIN / "champion/recipe.pkl"
TERM_TREES = MODELS / "terms.pkl"
REGRESSION = MODELS / "drivers/regression.json"
FACTORS = MODELS / "drivers/factors.json"

LISTS = Path("lists")
WATCHLIST = LISTS / "watchlist.csv"
WATCHLIST_XLSX = LISTS / "watchlist.xlsx"
TABLES = LISTS / "tables"
SCORED = PREPARED / "scored/list.parquet"
ACTIVITY = PREPARED / "scored/activity.parquet"
DRIFT = PREPARED / "scored/drift.json"

REPORTS = Path("reports")
COMPARISON = REPORTS / "figures/comparison.json"
AUDIT = REPORTS / "figures/audit.json"
EXPLANATIONS = REPORTS / "figures/explanations.json"
TERMS = REPORTS / "figures/terms.json"
DRIVERS = REPORTS / "figures/drivers.json"
DRIVERS_CSV = REPORTS / "drivers.csv"
REPORT = REPORTS / "report.html"
MODEL_CARD = REPORTS / "model_card.md"

# Never versioned.
NOTES = Path("notes/notes.sqlite")
CHANGES = LISTS / "changes.csv"
CHANGES_XLSX = LISTS / "changes.xlsx"
PAST_LISTS = REPORTS / "past_lists.csv"
LOCAL = Path(".forewarn")
RUN_LOCK = LOCAL / "run.lock"
RUNNING = LOCAL / "running"
PREFECT_HOME = LOCAL / "prefect"
PREFECT_LOGIN = PREFECT_HOME / "login"

STAGES_OWN = (RAW, PREPARED, MODELS, REPORTS / "figures", TABLES, WATCHLIST, WATCHLIST_XLSX)
"""Anything else put here would be read as data, or deleted by the next run."""


@dataclass(frozen=True)
class Trained:
    """The files of one candidate."""

    model: Path
    out_of_fold: Path
    test: Path
    training: Path


def candidate(name: str) -> Trained:
    folder = MODELS / MAIN / "candidates" / ("graft_dnn" if name == "graft" else name)
    files = ("model.pkl", "out_of_fold.parquet", "test.parquet", "training.json")
    return Trained(*(folder / file for file in files))


def challenger_predictions(generator: str, name: str) -> Path:
    return MODELS / MAIN / "synthetic" / generator / "challengers" / f"{name}.parquet"


def sample(generator: str) -> Path:
    return MODELS / MAIN / "synthetic" / generator / "sample.parquet"


def sample_scores(generator: str) -> Path:
    return REPORTS / "figures/synthetic" / f"{generator}.json"


def horizon(day: int) -> Path:
    return REPORTS / "figures/horizon" / f"{day}.json"


def final(checkpoint: str = MAIN) -> Path:
    return MODELS / "final" / f"{checkpoint}.pkl"


def scored_students(checkpoint: str) -> Path:
    """The current students as the model of `checkpoint` saw them."""
    return SCORED.with_name(f"{checkpoint}.parquet")
