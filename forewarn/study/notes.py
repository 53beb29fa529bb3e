"""Advisers' notes, in a SQLite file that git and DVC ignore. No stage ever reads them."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from forewarn.errors import InputError
from forewarn.study import paths

Status = Literal["contacted", "not at risk", "follow up"]
FORMAT = 1

_TABLE = """
create table if not exists notes (
    student text not null, course text not null, term text not null,
    status text not null, note text not null,
    author text not null, version text not null, written text not null
)
"""


@dataclass(frozen=True)
class Note:
    """`course` and `term` are empty in a study without them. `version` is the list's."""

    student: str
    course: str
    term: str
    status: Status
    note: str
    author: str
    version: str
    written: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))

    @property
    def key(self) -> tuple[str, str, str]:
        """That of the student's row in a list."""
        return self.student, self.course, self.term


class Notes:
    """Notes are only ever added, so a student's latest one gives their status."""

    def __init__(self, root: Path) -> None:
        self.file = root / paths.NOTES

    def add(self, note: Note) -> None:
        with self._open() as database:
            database.execute("insert into notes values (?, ?, ?, ?, ?, ?, ?, ?)", astuple(note))

    def all(self) -> list[Note]:
        """Oldest first."""
        if not self.file.exists():
            return []
        with self._open() as database:
            return [Note(*row) for row in database.execute("select * from notes order by rowid")]

    def about(self, student: str) -> list[Note]:
        """The student's own notes, and others that mention them by an id too long for chance."""
        wanted = student.casefold()
        return [
            note
            for note in self.all()
            if note.student.casefold() == wanted
            or (
                len(wanted) > 4
                and wanted in re.split(r"[\s,;:()!?\"']+|\.(?:\s|$)", note.note.casefold())
            )
        ]

    def erase(self, student: str) -> None:
        """Deletes the student's notes and blots their id out of others', with no trace on disk."""
        notes = self.about(student)
        if not notes:
            return
        mention = re.compile(re.escape(student), re.IGNORECASE)
        with self._open() as database:
            database.execute("pragma secure_delete = on")
            for note in notes:
                if note.student.casefold() == student.casefold():
                    database.execute("delete from notes where student = ?", [note.student])
                else:
                    blotted = mention.sub("[erased]", note.note)
                    database.execute(
                        "update notes set note = ? where note = ?", [blotted, note.note]
                    )
            database.commit()
            database.execute("vacuum")

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.file.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(self.file, timeout=30)) as database, database:
            [stored] = database.execute("pragma user_version").fetchone()
            if stored > FORMAT:
                raise InputError(f"{self.file} is from a newer forewarn. Upgrade this one.")
            if not stored:
                database.execute(_TABLE)
                database.execute(f"pragma user_version = {FORMAT}")
            yield database
