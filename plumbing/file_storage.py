"""Reads and writes the bytes of stored files, in Django's default storage.

Each `StoredFile` names an empty marker, which lies in the storage that took its bytes. A process whose storage lacks
the marker has another folder or bucket than the rest, so it refuses to write, and never reports a file as deleted.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.base import ContentFile
from django.core.files.storage import Storage, storages

from plumbing.database import release_connection
from plumbing.models import StoredFile


class StorageError(Exception):
    """The storage failed. The text is for an administrator."""


class WrongStorage(StorageError):
    def __init__(self) -> None:
        super().__init__(
            "The stored files are not in this process's storage. Give every machine the same ROTEIRO_STORAGE_URL, "
            "or the same data folder."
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


def require_marker(storage_id: uuid.UUID) -> None:
    with _storage() as storage:
        if not storage.exists(_marker_path(storage_id)):
            raise WrongStorage


def write_marker(storage_id: uuid.UUID) -> None:
    with _storage() as storage:
        storage.save(_marker_path(storage_id), ContentFile(b""))


def write_bytes(uid: uuid.UUID, content: bytes) -> None:
    with _storage() as storage:
        storage.save(path_of(uid), ContentFile(content))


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


@contextmanager
def _storage() -> Iterator[Storage]:
    release_connection()
    try:
        yield storages["default"]
    except StorageError:
        raise
    except Exception as error:  # Each backend has errors of its own, with no common base.
        raise StorageError(f"The file storage failed: {error}") from error
