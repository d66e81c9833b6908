"""The backup file: gzipped lines of JSON. Every later release must read it, so it may only be added to.

{"format": "roteiro-backup", "version": 1, "migrations": [["auth", "0001_initial"], …], …}
{"table": "auth_group", "columns": ["id", "name"]}
[1, "Attendant"]
{"file": "<uid>", "content": "<base64>"}
{"end": true, "rows": 1}
"""

import base64
import gzip
import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import IO, Any
from uuid import UUID

_FORMAT = "roteiro-backup"
_VERSION = 1
_LONGEST_HEADER_BYTES = 1024 * 1024
_NOT_A_BACKUP = "This is not a file made by `roteiro backup`. If it was unpacked, compress it again with gzip."
_DAMAGED = "The backup is cut short or damaged. Copy it again, or use another."

Row = list[Any]


class BackupError(Exception):
    """Says what is wrong and what to do, to whoever ran the command."""


@dataclass(frozen=True)
class Header:
    release: str
    made_at: str
    migrations: list[list[str]]  # The app and name of each that had been applied.


@dataclass(frozen=True)
class Section:
    table: str
    columns: list[str]
    rows: Iterable[Row]


def write_archive(
    file: IO[bytes], header: Header, sections: Iterable[Section], files: Iterable[tuple[UUID, bytes]] = ()
) -> int:
    """Returns the number of rows. `files` is not touched until `sections` has run out."""
    count = 0
    with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as packed:
        packed.write(_line({"format": _FORMAT, "version": _VERSION, **asdict(header)}))
        for section in sections:
            packed.write(_line({"table": section.table, "columns": section.columns}))
            for row in section.rows:
                packed.write(_line(row))
                count += 1
        for uid, content in files:
            packed.write(_line({"file": str(uid), "content": base64.b64encode(content).decode()}))
        packed.write(_line({"end": True, "rows": count}))
    return count


def _line(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


class Archive:
    """Reads a backup once, from start to end. It is known to be whole only when `sections` has run out."""

    def __init__(self, file: IO[bytes], on_file: Callable[[UUID, bytes], None] = lambda uid, content: None) -> None:
        self._on_file = on_file
        self._packed = gzip.GzipFile(mode="rb", fileobj=file)
        self.header = self._read_header()
        self.row_count = 0
        self._next: Any = None

    def sections(self) -> Iterator[Section]:
        """Each one's rows must be read before the next is asked for."""
        self._advance()
        while isinstance(self._next, dict) and self._next.keys() >= {"table", "columns"}:
            columns = self._next["columns"]
            yield Section(self._next["table"], columns, self._rows(len(columns)))
        while isinstance(self._next, dict) and self._next.keys() >= {"file", "content"}:
            self._on_file(*self._decode_file())
            self._advance()
        if self._next != {"end": True, "rows": self.row_count}:
            raise BackupError(_DAMAGED)
        self.read_to_the_end()

    def read_to_the_end(self) -> None:
        """The checksum is there."""
        try:
            while self._packed.read(_LONGEST_HEADER_BYTES):
                pass
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise BackupError(_DAMAGED) from None

    def _decode_file(self) -> tuple[UUID, bytes]:
        try:
            return UUID(str(self._next["file"])), base64.b64decode(self._next["content"], validate=True)
        except (TypeError, ValueError):
            raise BackupError(_DAMAGED) from None

    def _rows(self, width: int) -> Iterator[Row]:
        while isinstance(self._advance(), list):
            if len(self._next) != width:
                raise BackupError(_DAMAGED)
            self.row_count += 1
            yield self._next

    def _advance(self) -> Any:
        try:
            self._next = json.loads(self._packed.readline())
        except (gzip.BadGzipFile, EOFError, zlib.error, ValueError):
            raise BackupError(_DAMAGED) from None
        return self._next

    def _read_header(self) -> Header:
        try:
            first = json.loads(self._packed.readline(_LONGEST_HEADER_BYTES))
        except (EOFError, zlib.error):
            raise BackupError(_DAMAGED) from None
        except (gzip.BadGzipFile, ValueError):
            raise BackupError(_NOT_A_BACKUP) from None
        if not isinstance(first, dict) or first.get("format") != _FORMAT:
            raise BackupError(_NOT_A_BACKUP)
        if first.get("version") != _VERSION:
            raise BackupError(f"This backup is from a later release, {first.get('release')}. Upgrade Roteiro first.")
        try:
            return Header(first["release"], first["made_at"], [[app, name] for app, name in first["migrations"]])
        except (KeyError, TypeError, ValueError):
            raise BackupError(_DAMAGED) from None
