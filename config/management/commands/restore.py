import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError
from django.utils import timezone

from config.operations.backups.archive import BackupError
from config.operations.backups.restore import restore_backup
from plumbing.admin.display import page_url


class Command(BaseCommand):
    help = "Fill the database from a backup: all of it, or nothing. Stop Roteiro first."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="A file from `roteiro backup`, or - for standard input.")
        parser.add_argument(
            "--replace",
            action="store_true",
            help="Replace what the database holds. Its erasures and revoked keys stay so.",
        )
        parser.add_argument(
            "--resume",
            action="store_true",
            help="Let the bot finish what was under way. Only for a move, when nothing has run since the backup.",
        )
        parser.add_argument(
            "--forget-secrets", action="store_true", help="Empty the secrets that this secret key cannot decrypt."
        )

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        choices = {name: options[name] for name in ("replace", "resume", "forget_secrets")}
        try:
            with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source:
                restored = restore_backup(source, now=timezone.now(), **choices)
        except BackupError as error:
            raise CommandError(f"{error}\nNothing was changed.") from None
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        except DatabaseError as error:
            raise CommandError(f"The database failed. `roteiro doctor` may say why.\n{error}") from None

        header = restored.header
        self.stdout.write(f"Restored {restored.rows:,} rows, saved by Roteiro {header.release} at {header.made_at}.")
        if restored.files.copied:
            self.stdout.write(f"Files restored: {restored.files.copied:,}.")
        if restored.passed_to_staff:
            self.stdout.write(f"Conversations that were being answered, now in the queue: {restored.passed_to_staff}.")
        if count := restored.erased_again.count:
            self.stdout.write(f"Contacts and conversations erased since the backup, and now erased again: {count}.")
        if unsure := restored.erased_again.unsure:
            advice = "Rows with these numbers were erased under 0.1.0. Erase each again if it is the same customer:"
            self.stdout.write("\n  ".join([advice, *map(page_url, unsure)]))
        if names := restored.revoked_again:
            self.stdout.write(f"API keys revoked since the backup, and now revoked again: {', '.join(names)}.")
        if names := restored.with_fewer_codes:
            self.stdout.write(f"Recovery codes used or replaced since the backup stay cancelled: {', '.join(names)}.")
        if restored.forgotten_secrets:
            self.stdout.write("\n  ".join(["Enter these secrets again:", *restored.forgotten_secrets]))
        if restored.files.error:
            advice = "Put that right, then restore again with --replace."
            raise CommandError(f"The database is restored, but not every file. {restored.files.error}\n{advice}")
