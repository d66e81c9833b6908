"""Reads and writes the bytes of stored files, in Django's default storage.

Each `StoredFile` names an empty marker, which lies in the storage that took its bytes. A process whose storage lacks
the marker has another folder or bucket than the rest, so it refuses to write, and never reports a file as deleted.
"""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, Storage, storages
from django.db import connection

from plumbing.database import release_connection
from plumbing.models import StoredFile
from plumbing.outages import MEGABYTE, reserved_bytes

_PROBE = "markers/probe"


class StorageError(Exception):
    """The storage failed. The text is for an administrator."""


class WrongStorage(StorageError):
    def __init__(self) -> None:
        super().__init__(
            "The stored files are not in this process's storage. Give every machine the same ROTEIRO_STORAGE_URL, "
            "or the same data folder. If they are lost for good, run `roteiro adoptstorage`."
        )


class FileMissing(StorageError):
    """The file has been deleted, or its bytes are lost."""


def current_storage_id() -> uuid.UUID:
    """The marker for a new file. The first file makes one."""
    if storage_id := StoredFile.objects.order_by("pk").values_list("storage_id", flat=True).last():
        require_marker(storage_id)
    else:
        write_marker(storage_id := uuid.uuid4())
    return storage_id


def require_room(size: int) -> None:
    """Files never take the last of a disk, which messages may need."""
    if folder := storage_folder():
        with _storage():
            usage = shutil.disk_usage(folder if folder.exists() else folder.parent)
        if usage.free - size < reserved_bytes(usage.total):
            raise StorageError(f"Only {usage.free // MEGABYTE} MB are free on the disk of {folder}. Make room.")


def check_writing() -> None:
    """Raises `StorageError` unless the storage lets this process write and delete."""
    _write(_PROBE, b"")
    with _storage() as storage:
        storage.delete(_PROBE)


def storage_folder() -> Path | None:
    """None for a bucket."""
    storage = storages["default"]
    return Path(storage.location) if isinstance(storage, FileSystemStorage) else None


def require_marker(storage_id: uuid.UUID) -> None:
    with _storage() as storage:
        if not storage.exists(_marker_path(storage_id)):
            raise WrongStorage


def write_marker(storage_id: uuid.UUID) -> None:
    _write(_marker_path(storage_id), b"")


def write_bytes(uid: uuid.UUID, content: bytes) -> None:
    _write(path_of(uid), content)


def read_bytes(file: StoredFile) -> bytes:
    with _storage() as storage:
        try:
            with storage.open(path_of(file.uid)) as opened:
                content = opened.read()
        except FileNotFoundError:
            content = b""
    if len(content) != file.size:
        require_marker(file.storage_id)
        raise FileMissing(f"The file {file.uid} is missing from the storage, or is incomplete.")
    return content


def delete_bytes(uid: uuid.UUID) -> None:
    with _storage() as storage:
        storage.delete(path_of(uid))


def path_of(uid: uuid.UUID) -> str:
    return f"{uid.hex[:2]}/{uid.hex}"


def _marker_path(storage_id: uuid.UUID) -> str:
    return f"markers/{storage_id.hex}"


def _write(path: str, content: bytes) -> None:
    with _storage() as storage:
        storage.save(path, ContentFile(content))
        if folder := storage_folder():  # Or a power cut could keep the row and lose the bytes.
            with (folder / path).open("r+b") as written:
                os.fsync(written.fileno())


@contextmanager
def _storage() -> Iterator[Storage]:
    # Django marks the transaction that wraps a test.
    if not all(getattr(block, "_from_testcase", False) for block in connection.atomic_blocks):
        raise RuntimeError("The storage may be remote, so it must not be called inside a transaction.")
    release_connection()
    try:
        yield storages["default"]
    except StorageError:
        raise
    except Exception as error:  # Each backend has errors of its own, with no common base.
        raise StorageError(f"The file storage failed: {error}") from error
