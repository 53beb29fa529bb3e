"""The files that a study starts from, and YAML that is edited without losing its comments."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from forewarn import TEMPLATE
from forewarn.study import paths


def round_trip_yaml() -> YAML:
    """Keeps comments, quotes and order."""
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 4096, True
    yaml.indent(sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def dumped(document: Any) -> bytes:
    text = io.BytesIO()
    round_trip_yaml().dump(document, text)
    return text.getvalue()


def template_pipeline(history: bool) -> bytes:
    """dvc.yaml as a new study gets it. With no history, few of its stages can run."""
    template = (TEMPLATE / paths.PIPELINE).read_bytes()
    if history:
        return template
    yaml = round_trip_yaml()
    pipeline, short = yaml.load(template), yaml.load(Path(__file__).with_name("new_course.yaml"))
    stages = {name: pipeline["stages"][name] for name in short["kept"]} | dict(short["stages"])
    pipeline["stages"] = {name: stages[name] for name in pipeline["stages"] if name in stages}
    return dumped(pipeline)
