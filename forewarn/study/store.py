"""Reads and writes a study's artefacts. The same content always gives the same bytes."""

import io
import json
import pickle
from abc import ABC, abstractmethod
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from forewarn.errors import InputError
from forewarn.settings.parse import parse_settings
from forewarn.settings.study import Settings
from forewarn.study import paths
from forewarn.tables.schema import Schema

if TYPE_CHECKING:
    import pandas as pd


class _StablePickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        # Pickle's memo records which equal strings are one object, and that varies with whatever
        # else the process has done.
        self.fast = True

    def reducer_override(self, obj: object) -> Any:
        """A pydantic model holds a set, whose order changes from one process to the next."""
        if isinstance(obj, BaseModel):
            return type(obj).model_validate_json, (obj.model_dump_json(),)
        return NotImplemented


class Artefacts(ABC):
    """A study's files at one moment."""

    root: Path

    @abstractmethod
    def _read(self, path: Path) -> bytes: ...

    @abstractmethod
    def has(self, path: Path) -> bool: ...

    def read(self, path: Path | str) -> bytes:
        try:
            return self._read(Path(path))
        except FileNotFoundError:
            raise InputError(
                f"The study in {self.root} has no {path} yet. Make it with `forewarn run`, or "
                "fetch it with `dvc pull`."
            ) from None

    @cached_property
    def settings(self) -> Settings:
        return parse_settings(self.read(paths.PARAMS))

    @cached_property
    def schema(self) -> Schema:
        return self.record(paths.SCHEMA, Schema)

    @cached_property
    def plan(self) -> str | None:
        """That of the built features, as JSON. A plain table has none."""
        text = self.read(paths.PLAN).decode()
        return None if text == "null" else text

    @cached_property
    def scoring_date(self) -> date | None:
        """The day as of which records are read. None for a plain table, or between terms."""
        day = self._today["date"]
        return date.fromisoformat(day) if day else None

    @property
    def checkpoints(self) -> list[str]:
        """Those that the list needs a model for."""
        return [paths.MAIN, *map(str, self._today["days"])]

    @property
    def _today(self) -> dict[str, Any]:
        return yaml.safe_load(self.read(paths.TODAY))["today"]

    def table(self, path: Path | str) -> pd.DataFrame:
        import pandas as pd

        return pd.read_parquet(io.BytesIO(self.read(path)))

    def record[Record](self, path: Path, kind: type[Record]) -> Record:
        return TypeAdapter(kind).validate_python(json.loads(self.read(path)))

    def model(self, path: Path | str) -> Any:
        return pickle.loads(self.read(path))


class Workspace(Artefacts):
    """The files now in a study's folder."""

    def __init__(self, root: Path) -> None:
        if not (root / paths.PARAMS).is_file() or not (root / paths.PIPELINE).is_file():
            raise InputError(
                f"{root} is not a study: it lacks params.yaml or dvc.yaml. "
                "Make one with `forewarn init` or `forewarn demo`."
            )
        self.root = root.resolve()

    def has(self, path: Path) -> bool:
        return (self.root / path).is_file()

    def _read(self, path: Path) -> bytes:
        return (self.root / path).read_bytes()

    def write(self, path: Path, content: bytes) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content)

    def replace(self, path: Path, content: bytes) -> None:
        """Writes a file that no stage makes: only if it differs, and never by halves."""
        file = self.root / path
        if not file.exists() or file.read_bytes() != content:
            self.write(paths.LOCAL / "next", content)
            file.parent.mkdir(exist_ok=True)
            (self.root / paths.LOCAL / "next").replace(file)

    def write_table(self, path: Path, table: pd.DataFrame) -> None:
        self.write(path, table.reset_index(drop=True).to_parquet(index=False))

    def write_record(
        self, path: Path, record: BaseModel | list[Any] | dict[str, Any] | None
    ) -> None:
        self.write(path, to_json(record, indent=1) + b"\n")

    def write_model(self, path: Path, model: object) -> None:
        content = io.BytesIO()
        _StablePickler(content).dump(model)
        self.write(path, content.getvalue())
