"""Helper processes that cannot outlive the run: each ends when its standard input closes."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO

from forewarn.garbage import collect_seldom


def start_child(
    module: str, *arguments: str, log: IO[bytes] | None = None
) -> subprocess.Popen[str]:
    return subprocess.Popen(
        # -P keeps a study's own folders, such as models/, from being taken for packages.
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Libraries' warnings can quote students' values.
        stderr=log or subprocess.DEVNULL,
        text=True,
        # Ctrl-C is for the parent, which ends its children in good order.
        start_new_session=True,
    )


def end_child(child: subprocess.Popen[str]) -> None:
    child.kill()
    child.wait()
    for pipe in (child.stdin, child.stdout):
        try:
            pipe.close() if pipe else None
        except BrokenPipeError:  # a request was still in the buffer
            continue


def follow_parent(on_line: Callable[[str], object]) -> Callable[[str], None]:
    """In the child: passes on each line from the parent, and returns the way to answer."""
    collect_seldom()
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def listen() -> None:
        for line in sys.stdin:
            on_line(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    return lambda answer: print(answer, file=answers)
