from importlib.util import find_spec
from pathlib import Path

from forewarn.errors import InputError
from forewarn.tasks import run_stage
from forewarn.threads import use_one_thread


def main(name: str, arguments: list[str]) -> None:
    if not name.isidentifier() or not find_spec(f"forewarn.tasks.{name}"):
        raise InputError(f"There is no stage '{name}'. dvc.yaml lists them.")
    use_one_thread()
    run_stage(Path(), name, arguments)
