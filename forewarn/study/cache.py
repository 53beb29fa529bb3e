"""DVC's cache, read through its documented layout. That takes milliseconds, and needs no lock."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import yaml

from forewarn.study import paths

type Pins = dict[Path, str]
"""The hash of each versioned file or folder. A folder's ends in ".dir"."""


def parse_pins(text: str, folder: Path = Path()) -> Pins:
    """The cached outputs named in a dvc.lock, or in a .dvc file that lies in `folder`."""
    parsed = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    stages = parsed["stages"].values() if "stages" in parsed else [parsed]
    outs = [out for stage in stages for out in stage.get("outs", [])]
    pins = {folder / out["path"]: out["md5"] for out in outs if "md5" in out}
    pins.pop(paths.METRICS, None)  # it is in git
    return pins


class Cache:
    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def folder(self) -> Path:
        from dvc.config import Config

        moved = Config(str(self.root / ".dvc"))["cache"].get("dir")
        return Path(moved) if moved else self.root / ".dvc/cache"

    def path(self, md5: str) -> Path:
        return self.folder / "files/md5" / md5[:2] / md5[2:]

    def contents(self) -> set[str]:
        return {file.parent.name + file.name for file in self.folder.glob("files/md5/??/*")}

    def files(self, pins: Mapping[Path, str]) -> Iterator[tuple[Path, str]]:
        """Each file with its hash. A folder whose listing is not in the cache stands for itself."""
        for path, md5 in pins.items():
            if md5.endswith(".dir") and self.path(md5).exists():
                listing = json.loads(self.path(md5).read_bytes())
                yield from ((path / entry["relpath"], entry["md5"]) for entry in listing)
            else:
                yield path, md5
