"""Drives the command line as a user does. Tests import it by name: see `pythonpath`."""

import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
from ruamel.yaml import YAML

BIN = Path(sys.executable).parent
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith("PREFECT_API")
}
ENVIRONMENT["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"

QUICK = {
    "candidates.models": ["dt", "knn"],
    "candidates.grafts": [],
    "candidates.fusions": [],
    "candidates.taught": [],
    "candidates.blend": ["dt", "knn"],
    "synthesis.generators": [],
    "split.folds": 3,
    "explain.sample": 10,
    "compare.resamples": 100,
    "drivers.enabled": False,
}
"""Settings for a study that runs in seconds."""


def command(program, *words, cwd=None, code=0, **environment):
    done = subprocess.run(
        [program, *map(str, words)],
        cwd=cwd,
        env=ENVIRONMENT | environment,
        capture_output=True,
        text=True,
        timeout=1800,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def forewarn(*words, **options):
    return command("forewarn", *words, **options)


def refusal(*words):
    """The one message with which a command refuses."""
    message = forewarn(*words, code=2).stderr
    assert message.startswith("forewarn: ") and "Traceback" not in message
    assert message.count("forewarn: ") == 1
    return message


def stages_run(output):
    return set(re.findall(r"^\[ ?\d+/\d+\] (\S+) +[\d.]+ s$", output, re.MULTILINE))


def set_params(study, changes):
    yaml = YAML()
    params = yaml.load(study / "params.yaml")
    for path, value in changes.items():
        *sections, key = path.split(".")
        section = params
        for name in sections:
            section = section[name]
        section[key] = value
    yaml.dump(params, study / "params.yaml")


def make_study(folder, table, changes=QUICK):
    """A study of a table like the simulated course, not yet run."""
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / "course.csv", index=False)
    study = folder / "study"
    forewarn(
        "init", study, "--data", folder / "course.csv", "--target", "final_score", "--cuts", "60,80"
    )
    set_params(study, changes)
    return study


def copy_study(study, folder):
    return Path(shutil.copytree(study, folder / "study"))


def hashes(study):
    """Each output's hash in dvc.lock."""
    stages = YAML(typ="safe").load(study / "dvc.lock")["stages"]
    return {out["path"]: out["md5"] for stage in stages.values() for out in stage["outs"]}


def results(study):
    """The bytes of everything that a run leaves."""
    folders = ("data/prepared", "models", "lists", "reports")
    files = [path for folder in folders for path in (study / folder).rglob("*") if path.is_file()]
    return {
        path.relative_to(study): path.read_bytes()
        for path in [*files, study / "dvc.lock", study / "metrics.json"]
    }


@contextmanager
def running(program, *words, log, cwd=None, **environment):
    """A command in the background, with its output in the file `log`. It is ended on leaving."""
    with log.open("w") as output:
        process = subprocess.Popen(
            [program, *map(str, words)],
            cwd=cwd,
            env=ENVIRONMENT | environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # A shell that starts the tests in the background has Ctrl-C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            for member in [*psutil.Process(process.pid).children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def eventually(condition, seconds=600):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def printed(log, pattern):
    """Waits for a background command to print something."""
    return eventually(lambda: re.search(pattern, log.read_text()))


def prefect_rows(study, query):
    with closing(sqlite3.connect(study / ".forewarn/prefect/prefect.db", timeout=30)) as database:
        return database.execute(query).fetchall()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
