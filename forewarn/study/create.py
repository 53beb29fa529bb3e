"""Makes a study's folder."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from forewarn import TEMPLATE
from forewarn.errors import InputError
from forewarn.settings.data import TableSettings
from forewarn.settings.parse import parse_settings
from forewarn.study import paths
from forewarn.study.history import History
from forewarn.study.quiet import quiet_dvc
from forewarn.study.stamps import stamps
from forewarn.study.template import dumped, round_trip_yaml, template_pipeline

SAMPLE = TEMPLATE / paths.RAW / "simulated_course.csv"

GITIGNORE = """\
# Student data stays out of git. DVC versions it.
/data/raw
/data/prepared/
/lists/
/models/
/notes/
/reports/
/.forewarn/
"""
_OURS = (".git", ".gitignore", ".dvc", ".dvcignore", "data", paths.PARAMS, paths.PIPELINE)
_WRITTEN = (
    *_OURS,
    "notes",
    paths.RULES,
    paths.TODAY,
    paths.STAMPS,
    paths.METRICS,
    paths.MODELS,
    paths.LISTS,
    paths.REPORTS,
)


def refuse_taken(root: Path) -> None:
    """A study may share a folder with other files, but never overwrites one."""
    if (root / paths.PARAMS).exists() and (root / paths.PIPELINE).exists():
        raise InputError(
            f"{root} is a study already. Edit its params.yaml and use `forewarn run`, "
            "or name a new folder."
        )
    if root.is_file():
        raise InputError(f"{root} is a file. Name a new folder for the study.")
    for name in _WRITTEN:
        if (root / name).exists():
            raise InputError(f"{root} already holds '{name}'. Name a new folder for the study.")


def create_study(root: Path, raw: Mapping[Path, Path], params: bytes, rules: bytes) -> None:
    """A git and DVC repository at `root`, with `raw` (names and their sources) in data/raw."""
    from dvc.repo import Repo

    refuse_taken(root)
    settings = parse_settings(params)
    (root / paths.RAW).mkdir(parents=True)
    try:
        for name, source in raw.items():
            (root / paths.RAW / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, root / paths.RAW / name)
        (root / paths.PIPELINE).write_bytes(template_pipeline(settings.outcome.history))
        (root / paths.RULES).write_bytes(rules)
        (root / paths.PARAMS).write_bytes(params)
        (root / ".gitignore").write_text(GITIGNORE)
        (root / paths.STAMPS).write_bytes(stamps())
        shutil.copyfile(TEMPLATE / paths.TODAY, root / paths.TODAY)
        history = History(root)
        history.start()
        with quiet_dvc(), Repo.init(os.fspath(root.resolve())) as repo:
            with repo.config.edit() as config:
                config["core"] |= {"analytics": False, "check_update": False}
            repo.add(os.fspath(root.resolve() / paths.RAW))
        history.commit("Start the study")
    except BaseException:
        # Half a study would stand in the way of trying again.
        for path in (root / name for name in _WRITTEN):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        raise


def params_for(
    source: Path,
    table: TableSettings,
    reasons: Mapping[str, str],
    sections: Mapping[str, Mapping[str, Any]] | None = None,
    title: str = "",
) -> bytes:
    """The commented template, describing the user's table in place of the sample."""
    params = round_trip_yaml().load(TEMPLATE / paths.PARAMS)
    _put(params, "title", title or source.resolve().stem)
    described = table.model_dump(exclude={"columns"})
    described["data"]["file"] = (paths.RAW / ("" if source.is_dir() else source.name)).as_posix()
    described["wording"] = {"names": {}, "phrases": {}, "values": {}}
    blocks = {}
    for section, values in [*described.items(), *(sections or {}).items()]:
        for key, value in values.items():
            if section == "lms" and key in ("terms", "mapping") and value:
                blocks[key] = CommentedMap((_typed(name), _typed(value[name])) for name in value)
            _put(params[section], key, f"<{key}>" if section == "lms" and key in blocks else value)
    _put(params["drivers"]["causes"], "treatments", [])
    _put(params["drivers"], "groups", {})
    params["columns"] = "<columns>"
    columns = CommentedMap()
    for name, role in table.columns.root.items():
        columns[_typed(name)] = role
        if reasons.get(name):
            columns.yaml_add_eol_comment(reasons[name], name)
            _close_up(columns, name)
    block = dumped({"columns": columns}) + b"\n"
    text = dumped(params).replace(b"columns: <columns>\n", block, 1)
    for key, entries in blocks.items():
        text = _under(text, key, entries)
    return text


def _under(text: bytes, key: str, entries: CommentedMap) -> bytes:
    """An entry a line, in place of "<key>". ruamel would put later comments above them."""
    before, _, after = text.partition(f' "<{key}>"'.encode())
    comment, _, rest = after.partition(b"\n")
    lines = b"".join(b"    " + line for line in dumped(entries).splitlines(keepends=True))
    return before + comment + b"\n" + lines + rest


def _put(section: CommentedMap, key: str, value: Any) -> None:
    section[key] = _typed(value)
    _close_up(section, key)


def _close_up(section: CommentedMap, key: str) -> None:
    """Sets a comment two spaces from its value. ruamel keeps its column, or leaves one space."""
    comment = section.ca.items.get(key, [None] * 3)[2]
    if comment and comment.value.startswith("#"):
        comment.value, comment.start_mark.column = f" {comment.value}", 0


def _typed(value: Any) -> Any:
    """Text in quotes, so that no YAML reader takes `No` or `1` for anything else."""
    if isinstance(value, str):
        return DoubleQuotedScalarString(value)
    if isinstance(value, list):
        inline: Any = CommentedSeq(map(_typed, value))
    elif isinstance(value, dict):
        inline = CommentedMap((_typed(key), _typed(item)) for key, item in value.items())
    else:
        return int(value) if isinstance(value, float) and value.is_integer() else value
    inline.fa.set_flow_style()
    return inline
