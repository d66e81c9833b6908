"""Checks that this process can store files, and that it has the same storage as the others."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from plumbing.diagnostics.checks import Check, Level
from plumbing.file_storage import (
    FileMissing,
    StorageError,
    check_writing,
    read_bytes,
    require_marker,
    require_room,
    storage_folder,
)
from plumbing.file_sweep import FILE_SWEEP_JOB, files_in_use
from plumbing.jobs.workers import live_workers
from plumbing.models import Job, StoredFile

_FILES_READ = 3


def check_files() -> Iterator[Check]:
    try:
        for storage_id in set(StoredFile.objects.values_list("storage_id", flat=True).distinct()):
            require_marker(storage_id)
        require_room(settings.MAX_FILE_BYTES)
        check_writing()
        for file in files_in_use().order_by("-pk")[:_FILES_READ]:
            read_bytes(file)
    except FileMissing as error:
        yield Check(Level.WARNING, "A recent file is lost. A backup may have it.", str(error))
        return
    except StorageError as error:
        yield Check(Level.FAILED, f"Files cannot be kept. {error}")
        return
    if stuck := Job.objects.filter(kind=FILE_SWEEP_JOB, crashes__gt=0).count():
        text = f"Files that could not be deleted yet: {stuck}. Run the doctor on each worker's machine."
        yield Check(Level.WARNING, text)
    folder = storage_folder()
    machines = {worker.name.rpartition(":")[0] for worker in live_workers(now=timezone.now())}
    if folder and len(machines) > 1 and not _is_a_volume(folder):
        text = (
            f"Roteiro runs on {len(machines)} machines, and files are in {folder}. A machine without that same folder"
        )
        yield Check(Level.WARNING, f"{text} refuses them. Share it, or set ROTEIRO_STORAGE_URL.")
    else:
        yield Check(Level.OK, f"They are kept in {folder or 'the bucket of ROTEIRO_STORAGE_URL'}.")


def _is_a_volume(folder: Path) -> bool:
    """Containers that share one have different host names."""
    return folder.is_mount() or folder.parent.is_mount()
