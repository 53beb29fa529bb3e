"""What every benchmark shares: the data, the clocks and the shape of a result."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("FOREWARN_DATA", ROOT.parent / "shared/data")).resolve()
WORK = Path(os.environ.get("FOREWARN_BENCHMARKS", ROOT / "build/benchmarks")).resolve()
"""Studies and peers' environments, which are kept between runs."""


@dataclass(frozen=True)
class Row:
    """One line of the results. Each benchmark is a module whose `measure` yields these."""

    what: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    quality: str = ""

    def __str__(self) -> str:
        theirs = ratio = ""
        if self.peer_seconds is not None:
            theirs, ratio = _seconds(self.peer_seconds), f"{self.peer_seconds / self.seconds:.1f}x"
        cells = (self.what, _seconds(self.seconds), self.peer, theirs, ratio, self.quality)
        return f"| {' | '.join(cells)} |"


def _seconds(seconds: float) -> str:
    return f"{seconds:.3g}" if seconds < 100 else f"{seconds:.0f}"


def timed[Result](work: Callable[[], Result], repeats: int = 1) -> tuple[Result, float]:
    """The result of `work`, and its least wall time."""
    times = []
    for _ in range(repeats):
        started = perf_counter()
        result = work()
        times.append(perf_counter() - started)
    return result, min(times)


def forewarn(*words: object, cwd: Path | None = None, **environment: str) -> str:
    """Runs a command as a user does, and returns what it printed."""
    command = [sys.executable, "-m", "forewarn", *map(str, words)]
    return subprocess.check_output(command, cwd=cwd, env=os.environ | environment, text=True)


def peer(script: str, *requirements: str, python: str = sys.executable) -> list[Path]:
    """The command for a script of peers/ whose library needs pandas 2, in its own environment."""
    environment = WORK / script
    installed = environment / "installed"
    if not installed.exists() or installed.read_text() != repr(requirements):
        subprocess.run([python, "-m", "venv", "--clear", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "--quiet", *requirements], check=True)
        installed.write_text(repr(requirements))
    return [environment / "bin/python", ROOT / f"benchmarks/peers/{script}.py"]


@contextmanager
def scratch() -> Iterator[Path]:
    WORK.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=WORK) as folder:
        yield Path(folder)


def oulad_study() -> Path:
    """A study of OULAD on day 28, with features built and nothing trained. Run a copy."""
    study = WORK / "oulad"
    if not study.exists():
        forewarn("init", study, "--lms", "oulad", "--data", DATA / "oulad", "--day", 28)
    forewarn("run", study, "screen")
    return study
