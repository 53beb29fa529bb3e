"""Brings a study that an earlier release made up to date, keeping what its user wrote."""

from copy import deepcopy
from typing import Any

from ruamel.yaml.comments import CommentedMap

from forewarn import TEMPLATE
from forewarn.errors import InputError
from forewarn.settings.parse import load_yaml, parse_settings
from forewarn.settings.study import FORMAT
from forewarn.study import paths
from forewarn.study.stamps import made_by_other_template
from forewarn.study.store import Workspace
from forewarn.study.template import dumped, round_trip_yaml, template_pipeline

_SAMPLES_OWN = ("columns", "file", "cuts", "open", "names", "phrases")
"""Keys under which the template describes the sample, and not defaults."""
_START_EMPTY = ("treatments", "groups", "taught")
"""The same, but a stage or a reader needs the key to be there."""
UNTRAINED = b"forewarn stage untrained"


def upgrade(study: Workspace) -> None:
    """Does nothing to a study that is up to date, and nothing to one whose settings are faulty."""
    params = study.read(paths.PARAMS)
    is_old = _is_older(load_yaml(params)) or made_by_other_template(study.root)
    if is_old:
        params = _completed(params)
    history = (parse_settings(params) if is_old else study.settings).outcome.history
    pipeline = study.read(paths.PIPELINE)
    if is_old or history == (UNTRAINED in pipeline):
        study.replace(paths.PIPELINE, _merged_pipeline(pipeline, history))
        study.replace(paths.PARAMS, params)


def upgraded_params(params: bytes) -> bytes:
    """An old version's settings as this release reads them."""
    try:
        parse_settings(params)
    except InputError:
        return _completed(params)
    return params


def _is_older(typed: dict[str, Any]) -> bool:
    return isinstance(typed.get("format"), int) and typed["format"] < FORMAT


def _completed(params: bytes) -> bytes:
    load_yaml(params)  # refuses a newer format
    yaml = round_trip_yaml()
    theirs = yaml.load(params.decode("utf-8-sig"))
    added = _add_missing(theirs, yaml.load(TEMPLATE / paths.PARAMS))
    if not added and not _is_older(theirs):
        return params
    theirs["format"] = FORMAT
    return dumped(theirs)


def _add_missing(theirs: CommentedMap, template: CommentedMap) -> bool:
    """Adds the settings that the user's file lacks, each with its comment."""
    added = False
    for key, default in template.items():
        if key in _SAMPLES_OWN:
            continue
        if key in _START_EMPTY:
            default = {} if isinstance(default, dict) else []
        nested = isinstance(default, CommentedMap) and len(default) > 0
        if key not in theirs:
            theirs[key] = CommentedMap() if nested else deepcopy(default)
            if comment := template.ca.items.get(key, [None] * 3)[2]:
                words = comment.value.partition("\n")[0]
                if words:
                    theirs.yaml_add_eol_comment(words, key, column=0)
            added = True
        if nested and isinstance(theirs[key], CommentedMap):
            added |= _add_missing(theirs[key], default)
    return added


def _merged_pipeline(pipeline: bytes, history: bool) -> bytes:
    """The template's stages, and then any stages and sections that the user has added."""
    template = template_pipeline(history)
    yaml = round_trip_yaml()
    theirs, ours = yaml.load(pipeline), yaml.load(template)
    stages = {
        name: stage
        for name, stage in theirs.get("stages", {}).items()
        if not str(stage.get("do", stage).get("cmd")).startswith("forewarn stage ")
    }
    sections = {key: section for key, section in theirs.items() if key not in ours}
    variables = [entry for entry in theirs.get("vars", []) if entry not in ours["vars"]]
    if not (stages or sections or variables):
        return template
    ours["stages"].update(stages)
    ours["vars"].extend(variables)
    ours.update(sections)
    return dumped(ours)
