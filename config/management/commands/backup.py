import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError
from django.utils import timezone

from config.operations.backups.archive import BackupError
from config.operations.backups.save import Saved, save_backup

_KEEP_THE_KEY = (
    "Its secrets are encrypted, and the key is not in it. Keep a copy of the data folder's `secret_key`, or of "
    "ROTEIRO_SECRET_KEY if you set it, somewhere else."
)
_ANOTHER_KEY = (
    "The backup is whole, but the secret key that this command was given cannot decrypt its secrets. "
    "Find the key that can, and keep that one. `roteiro doctor` says more."
)


class Command(BaseCommand):
    help = "Write the whole database and its stored files to one file. Roteiro may go on running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="Such as roteiro.jsonl.gz, or - for standard output.")
        parser.add_argument("--replace", action="store_true", help="Replace the file if it exists.")
        parser.add_argument("--without-files", action="store_true", help="For a storage that has backups of its own.")

    def handle(self, *args: Any, file: str, replace: bool, without_files: bool, **options: Any) -> None:
        with_files = not without_files
        try:
            saved = (
                _to_standard_output(with_files) if file == "-" else _to_file(Path(file), with_files, replace=replace)
            )
        except BackupError as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        except DatabaseError as error:
            raise CommandError(f"The database cannot be read. `roteiro doctor` may say why.\n{error}") from None
        counts = f"{saved.rows:,} rows and {saved.files.copied:,} files"
        report = f"Saved {counts}. The backup holds customers' messages: keep it private."
        output = self.stderr if file == "-" else self.stdout
        output.write(report, style_func=str)
        if saved.files.missing:
            output.write(
                f"Files that the storage has lost, and the backup lacks: {saved.files.missing}.", style_func=str
            )
        if saved.files.error:
            raise CommandError(f"The backup has the whole database, but not every file. {saved.files.error}")
        if not saved.fits_the_key:
            raise CommandError(_ANOTHER_KEY)
        output.write(_KEEP_THE_KEY, style_func=str)


def _to_standard_output(with_files: bool) -> Saved:
    if sys.stdout.isatty():
        raise BackupError("A backup is not text. Send the output to a file or a pipe.")
    saved = save_backup(sys.stdout.buffer, now=timezone.now(), with_files=with_files)
    sys.stdout.buffer.flush()
    return saved


def _to_file(path: Path, with_files: bool, *, replace: bool) -> Saved:
    """The file gets its name only when it is whole."""
    if path.exists() and not path.is_file():
        raise BackupError(f"{path} is not a file. Name one, such as roteiro.jsonl.gz.")
    if path.exists() and not replace:
        raise BackupError(f"{path} exists. Choose another name, or add --replace.")
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".roteiro-", suffix=".part")  # For its owner alone.
    try:
        with os.fdopen(handle, "wb") as output:
            saved = save_backup(output, now=timezone.now(), with_files=with_files)
            output.flush()
            os.fsync(output.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    return saved
