"""A warm process that runs stages, so that each library is imported once and not once a stage."""

import json
import traceback
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue

from forewarn.errors import InputError
from forewarn.flows.child import follow_parent
from forewarn.garbage import collect_now
from forewarn.tasks import run_stage
from forewarn.threads import use_one_thread


def serve() -> None:
    use_one_thread()
    requests: SimpleQueue[str] = SimpleQueue()
    answer = follow_parent(requests.put)
    import_module("forewarn.models")  # pandas and scikit-learn load while Prefect starts
    while True:
        root, name, *arguments = json.loads(requests.get())
        answer(json.dumps(_attempt(Path(root), name, arguments)))
        collect_now()


def _attempt(root: Path, name: str, arguments: list[str]) -> tuple[str, str]:
    try:
        run_stage(root, name, arguments)
    except InputError as error:
        return "refused", str(error)
    except OSError as error:
        return "passing", error.strerror or type(error).__name__
    except Exception as error:
        # The exception's own text is left out, since it can quote a student's values.
        frames = traceback.extract_tb(error.__traceback__)
        place = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}"
        return "failed", f"{type(error).__name__} in {place}"
    return "done", ""


if __name__ == "__main__":
    serve()
