import sys
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError
from django.utils import timezone, translation

from plumbing.url_secrets import MASK
from workbench.configuration.load import EditedByStaff, EntryResult, load_configuration
from workbench.configuration.problems import ConfigurationError

_FORCE_ADVICE = "To keep their work, copy it into the file from `roteiro dump`. To replace it, add --force."


class Command(BaseCommand):
    help = "Apply a configuration file in YAML or JSON: all of it, or none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="The file, or - for standard input.")
        parser.add_argument("--dry-run", action="store_true", help="Say what would happen, and change nothing.")
        parser.add_argument("--force", action="store_true", help="Replace what staff have edited since the last load.")

    def handle(self, *args: Any, file: str, dry_run: bool, force: bool, **options: Any) -> None:
        try:
            content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        try:
            with translation.override("en"):
                results = load_configuration(content, now=timezone.now(), force=force, dry_run=dry_run)
        except EditedByStaff as error:
            heading = f"Nothing was loaded: {file} would replace work that staff have done."
            raise CommandError("\n".join([heading, *_indented(error), _FORCE_ADVICE])) from None
        except ConfigurationError as error:
            raise CommandError("\n".join([f"Nothing was loaded. Correct {file}:", *_indented(error)])) from None
        except (ImproperlyConfigured, DatabaseError) as error:
            # PostgreSQL's further lines quote the row.
            raise CommandError(f"Nothing was loaded. {str(error).partition(chr(10))[0]}") from None
        self.stdout.write("\n".join(_report(results, dry_run=dry_run)))


def _indented(error: ConfigurationError) -> list[str]:
    return [f"  {problem}" for problem in error.problems]


def _report(results: list[EntryResult], *, dry_run: bool) -> list[str]:
    lines = [
        f'{result.action:<9} {result.section} "{result.slug}": {", ".join(result.details)}'.removesuffix(": ")
        for result in results
    ]
    counts = Counter(result.action for result in results)
    lines.append(f"{counts['created']} created, {counts['changed']} changed, {counts['unchanged']} unchanged.")
    lines += [
        f'{result.section} "{result.slug}": {name} must be set, in the file or in the admin. '
        "Until then it is a random one that nobody knows."
        for result in results
        for name in result.random_secrets
    ]
    lines += [
        f'{result.section} "{result.slug}": {name} will not work until {MASK} is replaced, in the file or the admin.'
        for result in results
        for name in result.masked_urls
    ]
    return [*lines, "This was a dry run: nothing was saved."] if dry_run else lines
