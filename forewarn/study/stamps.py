"""Stamps of the code and libraries behind each family of stages."""

import hashlib
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import forewarn
from forewarn.study import paths

_HEADER = "# Stamps of forewarn's code and libraries. `forewarn run` keeps this file up to date.\n"
_SHARED = (
    "settings/*.py study/store.py study/metrics.py compare/metrics.py "
    "text.py privacy.py tasks/sides.py"
)

# Family: its source files, and the distributions that shape its results.
FAMILIES = {
    "tables": (
        "tables/*.py tasks/ingest.py tasks/validate.py tasks/discretise.py tasks/split.py "
        "tasks/screen.py tasks/checkpoint.py lms/*.py features/*.py",
        "great-expectations charset-normalizer pyreadstat python-calamine polars",
    ),
    "models": (
        "models/*.py knowledge/*.py compare/training.py tasks/train.py tasks/teach.py "
        "tasks/challenge.py",
        "numba pyagrum river torch wittgenstein xgboost xgboost-cpu",
    ),
    "synthesis": (
        "synthesis/*.py tasks/synthesize.py tasks/assess.py",
        "synthpop-py",
    ),
    "compare": (
        "compare/*.py fairness/*.py tasks/champion.py tasks/compare.py tasks/audit.py "
        "tasks/terms.py",
        "",
    ),
    "explain": ("explain/*.py tasks/explain.py", "SALib"),
    "drivers": (
        "drivers/*.py models/base.py models/encoding.py models/interpolation.py tasks/halves.py "
        "tasks/regress.py tasks/factors.py",
        "optuna xgboost xgboost-cpu",
    ),
    "causal": ("causal/*.py compare/ranks.py explain/bins.py tables/write.py tasks/drivers.py", ""),
    "watchlist": (
        "watchlist/*.py explain/*.py tasks/final.py tasks/watchlist.py tasks/weekly.py "
        "tasks/horizon.py tasks/untrained.py",
        "xlsxwriter",
    ),
    "report": (
        "report/*.py report/templates/* knowledge/rules.py tasks/report.py tasks/export.py",
        "jinja2 plotly",
    ),
}
_SHARED_LIBRARIES = "numpy pandas pyarrow scikit-learn scipy"


def stamps() -> bytes:
    """The content of code.yaml for the code that is running."""
    lines = [f'{family}: "{_stamp(*parts)}"\n' for family, parts in FAMILIES.items()]
    return (_HEADER + "".join(lines)).encode() + _template_line()


def made_by_other_template(root: Path) -> bool:
    file = root / paths.STAMPS
    return not file.exists() or _template_line() not in file.read_bytes()


def _template_line() -> bytes:
    files = [(forewarn.TEMPLATE / path).read_bytes() for path in (paths.PIPELINE, paths.PARAMS)]
    return f'template: "{hashlib.sha256(b"".join(files)).hexdigest()[:12]}"\n'.encode()


def _stamp(patterns: str, libraries: str) -> str:
    digest = hashlib.sha256()
    for pattern in f"{_SHARED} {patterns}".split():
        for folder in forewarn.__path__:
            for source in sorted(Path(folder).glob(pattern)):
                digest.update(source.read_bytes())
    for library in f"{_SHARED_LIBRARIES} {libraries}".split():
        try:
            digest.update(version(library).encode())
        except PackageNotFoundError:  # XGBoost has one name on Linux and another elsewhere
            continue
    return digest.hexdigest()[:12]
