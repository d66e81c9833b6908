"""Moves stored files into and out of a backup. The storage may be remote, so it is never called in a transaction."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings

from plumbing.file_storage import FileMissing, StorageError, read_bytes, write_bytes, write_marker
from plumbing.file_sweep import FILE_SWEEP_JOB, files_in_use, schedule_file_sweep, unused_files
from plumbing.models import Job, StoredFile


@dataclass
class FileReport:
    copied: int = 0
    missing: int = 0
    error: str = ""  # The storage failed, and the rest were not tried.


def read_files(files: Iterable[StoredFile], report: FileReport) -> Iterator[tuple[UUID, bytes]]:
    """A file that has been deleted since the rows were read is not missing, nor is one that is still being written."""
    for file in files:
        try:
            yield file.uid, read_bytes(file)
        except FileMissing:
            report.missing += _has_been_kept(file.uid)
        except StorageError as error:
            report.error = str(error)
            return
        else:
            report.copied += 1


@dataclass
class FileSpool:
    """Holds a backup's files until its rows are committed, in a nameless file that a crash cannot leave behind."""

    _file: Any = field(default_factory=lambda: tempfile.TemporaryFile(dir=settings.DATA_DIR))  # noqa: SIM115
    _sizes: list[tuple[UUID, int]] = field(default_factory=list)

    def add(self, uid: UUID, content: bytes) -> None:
        self._sizes.append((uid, self._file.write(content)))

    def write_to_storage(self) -> FileReport:
        """Leaves out those that have been erased again."""
        report = FileReport()
        self._file.seek(0)
        try:
            for storage_id in set(StoredFile.objects.values_list("storage_id", flat=True)) if self._sizes else ():
                write_marker(storage_id)
            for uid, size in self._sizes:
                content = self._file.read(size)
                if _is_in_use(uid):
                    write_bytes(uid, content)
                    report.copied += 1
        except StorageError as error:
            report.error = str(error)
        return report

    def close(self) -> None:
        self._file.close()


def sweep_replaced_files(before: Iterable[dict[str, Any]], *, now: datetime) -> None:
    """The bytes of files that the backup lacks are still stored. Each gets its row back, for the sweep to find."""
    restored = set(StoredFile.objects.values_list("uid", flat=True))
    StoredFile.objects.bulk_create(StoredFile(**row | {"id": None}) for row in before if row["uid"] not in restored)
    for file_id in list(unused_files().values_list("pk", flat=True)):
        schedule_file_sweep(file_id, at=now)


def _has_been_kept(uid: UUID) -> bool:
    """It has a row, and no sweep is waiting for it. The tables that refer to it may be of an earlier release."""
    swept = Job.objects.filter(kind=FILE_SWEEP_JOB).values("subject_id")
    return StoredFile.objects.filter(uid=uid).exclude(pk__in=swept).exists()


def _is_in_use(uid: UUID) -> bool:
    return files_in_use().filter(uid=uid).exists()
