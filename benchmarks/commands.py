"""Wall time of the commands that users wait for, on the simulated course.

    python benchmarks/commands.py

The demo starts cold: no study, no compiled neighbour search and no cached Prefect database.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from forewarn.simulate import simulate_course


def timed(label: str, folder: Path, *words: str) -> None:
    caches = {"XDG_CACHE_HOME": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "numba")}
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "forewarn", *words],
        cwd=folder,
        env=os.environ | caches,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    print(f"{label:45} {time.perf_counter() - started:6.2f} s", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        simulate_course(2000, seed=1).drop(columns="final_score").to_csv(
            folder / "new.csv", index=False
        )
        score = ("score", "demo-study", "new.csv", "--out", "list.csv")
        timed("--help", folder, "--help")
        timed("demo, from cold", folder, "demo")
        timed("run, with nothing to do", folder, "run", "demo-study")
        timed("score 10,000 students, with reasons", folder, *score)
        params = folder / "demo-study/params.yaml"
        params.write_text(params.read_text().replace("  name: null", "  name: blend"))
        timed("run, after naming the blend as champion", folder, "run", "demo-study")
        timed("score 10,000 students with the blend", folder, *score)


if __name__ == "__main__":
    main()
