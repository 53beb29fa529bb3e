"""The commands that users wait for, on the simulated course."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, forewarn, scratch, timed
from forewarn import TEMPLATE
from forewarn.simulate import simulate_course
from forewarn.study import paths
from forewarn.study.create import SAMPLE, create_study


def measure() -> Iterator[Row]:
    with scratch() as folder:

        def row(what: str, *words: object, repeats: int = 1, **environment: str) -> Row:
            _, seconds = timed(lambda: forewarn(*words, cwd=folder, **environment), repeats)
            return Row(what, seconds)

        yield row("`--help`", "--help", repeats=3)
        caches = {"XDG_CACHE_HOME": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "numba")}
        yield row("`demo`, with nothing compiled or cached", "demo", **caches)
        yield row("`run`, with nothing to do", "run", "demo-study", repeats=3)
        yield _beside_dvc(folder)
        params = folder / "demo-study" / paths.PARAMS
        params.write_text(params.read_text().replace("  name: null", "  name: blend", 1))
        yield row("`run`, after naming the blend as champion", "run", "demo-study")
        for students in (100, 10_000):
            new = simulate_course(students // 5, seed=1).drop(columns="final_score")
            new.to_csv(folder / "new.csv", index=False)
            score = ("score", "demo-study", "new.csv", "--out", "list.csv")
            yield row(f"`score`, {students:,} students with reasons, by the blend", *score)
        made_up = ("synthesize", "demo-study", "--rows", 10_000, "--out", "made-up.csv")
        yield row("`synthesize`, 10,000 students", *made_up)
        yield row("`checkout`", "checkout", "demo-study", "v1", "--to", "v1")


def _beside_dvc(folder: Path) -> Row:
    params, rules = ((TEMPLATE / path).read_bytes() for path in (paths.PARAMS, paths.RULES))
    ours, theirs = folder / "ours", folder / "theirs"
    create_study(ours, {Path(SAMPLE.name): SAMPLE}, params, rules)
    shutil.copytree(ours, theirs)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    _, repro = timed(
        lambda: subprocess.run(
            ["dvc", "repro", "-q"], cwd=theirs, env=os.environ | path, check=True
        )
    )
    _, seconds = timed(lambda: forewarn("run", ours))
    same = (ours / paths.LOCK).read_bytes() == (theirs / paths.LOCK).read_bytes()
    return Row("a full `run`", seconds, "`dvc repro`", repro, "the same dvc.lock" * same)
