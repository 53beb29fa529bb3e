"""dvc.yaml's stages, as DVC sees them. Every call to DVC's internals is in this module.

`dvc repro` runs one stage at a time. `begin` and `finish` are the two halves of its handling of a
stage, so that the work in between can run in parallel and still leave the same dvc.lock.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, Literal

from dvc.exceptions import DvcException
from dvc.lock import LockError
from dvc.repo import Repo, lock_repo
from dvc.stage import PipelineStage, create_stage
from dvc.stage.cache import RunCacheNotFoundError, StageCache
from dvc.stage.loader import StageLoader
from dvc.stage.serialize import to_lockfile, to_single_stage_file
from dvc.utils import strictyaml
from dvc.utils.serialize import _yaml, dump_yaml

from forewarn.errors import InputError, did_you_mean
from forewarn.study import paths
from forewarn.study.quiet import quiet_dvc

Need = Literal["unchanged", "restored", "run"]


@dataclass(frozen=True)
class Stage:
    name: str
    command: str
    folder: Path
    """Where its command runs."""
    upstream: list[str]
    position: int
    """Its place in dvc.yaml. Of two stages that are ready, the earlier runs first."""


class _RunCache(StageCache):
    """DVC's run cache, which otherwise works only when the study is the current directory."""

    def _create_stage(self, cache: Any, wdir: str | None = None) -> Any:
        stage = create_stage(
            PipelineStage,
            repo=self.repo,
            path=str(self.repo.root_dir / paths.PIPELINE),
            cmd=cache["cmd"],
            wdir=wdir,
            outs=[out["path"] for out in cache.get("outs", [])],
        )
        StageLoader.fill_from_lock(stage, cache)
        return stage


class Pipeline:
    """Use it from the one thread that opened it."""

    def __init__(self, repo: Any) -> None:
        self._repo = repo
        repo.stage_cache = _RunCache(repo)
        self._root = Path(repo.root_dir)
        declared = [stage for stage in repo.index.stages if isinstance(stage, PipelineStage)]
        self._stages = {
            stage.name: stage
            for stage in declared
            if Path(stage.path) == self._root / paths.PIPELINE
        }
        self._file = next(iter(self._stages.values())).dvcfile
        self._locked = dict(self._file.lockfile_contents.get("stages", {}))
        self._touched: list[str] = []

    def plan(self, targets: Sequence[str]) -> list[Stage]:
        """`targets` and all that they need, or every stage; upstream stages come first."""
        upstream = {
            name: [
                parent.name
                for parent in self._repo.index.graph.successors(stage)
                if parent in self._stages.values()
            ]
            for name, stage in self._stages.items()
        }
        wanted = [name for target in targets for name in self._named(target)] or list(upstream)
        for name in wanted:
            wanted += [parent for parent in upstream[name] if parent not in wanted]
        order = TopologicalSorter({name: upstream[name] for name in wanted}).static_order()
        planned = {
            name: Stage(name, _command(stage), Path(stage.wdir), upstream[name], position)
            for position, (name, stage) in enumerate(self._stages.items())
        }
        return [planned[name] for name in order]

    def _named(self, target: str) -> list[str]:
        families = {name: name.partition("@")[0] for name in self._stages}
        found = [name for name, family in families.items() if target in (name, family)]
        if not found:
            known = list(dict.fromkeys(families.values()))
            hint = did_you_mean(target, known) or f" The stages are: {', '.join(known)}."
            raise InputError(f"There is no stage '{target}'.{hint}")
        return found

    def is_current(self, plan: Sequence[Stage]) -> bool:
        return not self._dropped() and not any(_is_due(self._stages[step.name]) for step in plan)

    def pin_raw_data(self) -> None:
        for pin in self._repo.index.stages:
            if Path(pin.path) == self._root / paths.RAW_PIN and pin.changed():
                pin.save()
                pin.commit()
                with self._replacing(paths.RAW_PIN) as draft:
                    dump_yaml(draft, to_single_stage_file(pin))

    def remove_dropped(self) -> None:
        """Removes the outputs of stages that dvc.yaml no longer declares."""
        for name in self._dropped():
            self._touched.append(name)
            self._as_locked(name).remove_outs()

    def begin(self, name: str) -> Need:
        stage = self._stages[name]
        if name in self._touched:
            # A retry. DVC has the new inputs on record by now, and would take the old outputs for
            # theirs.
            stage.remove_outs()
            stage.save_deps()
            return "run"
        if not _is_due(stage):
            return "unchanged"
        self._touched.append(name)
        stage.remove_outs()
        try:
            self._repo.stage_cache.restore(stage)
        except RunCacheNotFoundError:
            stage.save_deps()
            return "run"
        self._save(stage)
        return "restored"

    def finish(self, name: str) -> None:
        stage = self._stages[name]
        for dependency in stage.deps:
            if dependency.workspace_status():
                raise InputError(f"{dependency.def_path} changed during the run. Run it again.")
        self._save(stage)

    def _save(self, stage: Any) -> None:
        stage.save()
        stage.commit()

    def write_lock(self) -> None:
        touched = [self._stages[name] for name in self._stages if name in self._touched]
        if not self._touched:
            return
        entries = {name: self._locked[name] for name in self._stages if name in self._locked}
        for stage in touched:
            entries |= to_lockfile(stage)
        with self._replacing(paths.LOCK) as draft:
            dump_yaml(draft, {"schema": "2.0", "stages": entries})

    @contextmanager
    def _replacing(self, path: Path) -> Iterator[Path]:
        """DVC rewrites its files in place, where a crash or a full disk would leave half of one."""
        draft = self._root / paths.LOCAL / path.name
        yield draft
        draft.replace(self._root / path)

    def roll_back(self) -> None:
        """Puts back the outputs that dvc.lock names. Finished stages wait in DVC's run cache."""
        for name in self._touched:
            if name in self._stages:
                self._stages[name].remove_outs()
        for name in self._touched:
            if name in self._locked:
                self._as_locked(name).checkout(force=True, allow_missing=True)

    def _dropped(self) -> list[str]:
        return [name for name in self._locked if name not in self._stages]

    def _as_locked(self, name: str) -> Any:
        folder = self._stages[name].wdir if name in self._stages else str(self._root)
        return self._repo.stage_cache._create_stage(self._locked[name], wdir=folder)


def _is_due(stage: Any) -> bool:
    return not stage.frozen and stage.changed()


def _command(stage: Any) -> str:
    return stage.cmd if isinstance(stage.cmd, str) else " && ".join(stage.cmd)


def _clear_torn_lock(file: Path) -> None:
    """A kill or a full disk can leave half of this file, and DVC then refuses to do anything."""
    try:
        json.loads(file.read_bytes())
    except FileNotFoundError, ValueError:
        file.unlink(missing_ok=True)


@contextmanager
def _parsing_once() -> Iterator[None]:
    """DVC parses params.yaml anew at each look at each stage, which is most of a short run."""
    parse, parsed = _yaml.parse_yaml, cache(_yaml.parse_yaml)

    def remembered(text: str, path: str, typ: str = "safe") -> Any:
        return deepcopy(parsed(text, path)) if typ == "safe" else parse(text, path, typ)

    _yaml.parse_yaml = strictyaml.parse_yaml = remembered
    try:
        yield
    finally:
        _yaml.parse_yaml = strictyaml.parse_yaml = parse


@contextmanager
def open_pipeline(root: Path) -> Iterator[Pipeline]:
    with quiet_dvc(), _parsing_once(), ExitStack() as stack:
        try:
            repo = stack.enter_context(Repo(str(root)))
            stack.enter_context(lock_repo(repo))
            stack.enter_context(repo.scm_context(quiet=True))
            _clear_torn_lock(Path(repo.tmp_dir) / "rwlock")
            pipeline = Pipeline(repo)
        except LockError:
            raise InputError(f"A dvc command is running in {root}. Wait for it to end.") from None
        except DvcException as error:
            raise InputError(f"DVC cannot read the study in {root}: {error}") from None
        yield pipeline
