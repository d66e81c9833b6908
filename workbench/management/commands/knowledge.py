import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone, translation

from plumbing.api.errors import describe_errors
from plumbing.documents.blocks import DocumentError
from plumbing.documents.reader import LARGEST_DOCUMENT
from plumbing.sites.addresses import names_file, normalize_address
from plumbing.sites.fetching import fetch_documents
from plumbing.text import storable
from scenarios.knowledge.importing.sources import language_of, read_file_for
from scenarios.knowledge.importing.unattended import (
    DATE_ORDERS,
    ImportOptions,
    ImportReport,
    base_with_slug,
    import_unattended,
)

_HOST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?(?=[/?]|$)")
_FILE_ENDING = re.compile(r"\.(html?|markdown|json|ya?ml|xml|zip|pptx?|png|jpe?g)$", re.IGNORECASE)


class Command(BaseCommand):
    help = "Import a file or a web address into a knowledge base."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("import", help="A newer copy of a source replaces the older one.").add_argument
        add("source", help="A file, a web address, or - for standard input.")
        add("--base", required=True, metavar="SLUG", help="The knowledge base, which is created if need be.")
        add("--dry-run", action="store_true", help="Say what would happen, and change nothing.")
        add("--overwrite-edits", action="store_true", help="Replace what staff have edited since the last import.")
        add("--keep-in-step", action="store_true", default=None, help="Read a public address again every day.")
        add("--name", default="", help="The source's name. By default, the file's or the address.")
        add("--date-order", choices=DATE_ORDERS, default="", help="How to read 01/02/2030 in a spreadsheet.")
        add("--encoding", default="", help="Of a text file whose accents cannot be worked out.")

    def handle(self, *args: Any, source: str, name: str, dry_run: bool, **given: Any) -> None:
        options = ImportOptions(dry_run, given["overwrite_edits"], given["keep_in_step"], given["date_order"])
        with translation.override("en"):
            try:
                base = base_with_slug(given["base"])
                url = normalize_address(source) if _is_address(source) else ""
                if url:
                    # The daily job reads only public addresses, so a private one is refused now and not tomorrow.
                    pages = fetch_documents(url, language=language_of(base), may_be_private=not options.keep_in_step)
                elif options.keep_in_step:
                    raise CommandError("Only an address can be kept in step.")
                else:
                    name = name or ("Standard input" if source == "-" else Path(source).name)
                    pages = read_file_for(base, _read_file(source), name=name, encoding=given["encoding"])
            except ValidationError as error:
                raise CommandError(f"--base: {describe_errors(error.messages)}") from None
            except DocumentError as error:
                raise CommandError(f"Nothing was imported. {error}") from None
            is_new = base.pk is None
            report = import_unattended(base, pages, options, name=storable(name), url=url, now=timezone.now())
        if report.problems:
            raise CommandError("\n  ".join(["Nothing was imported.", *report.problems, *report.notices]))
        if is_new:
            self.stdout.write(f'created   knowledge "{base.slug}", which no inbox uses yet')
        self.stdout.write("\n".join(_describe(report)))
        if dry_run:
            self.stdout.write("This was a dry run: nothing was saved.")


def _is_address(source: str) -> bool:
    """A mistyped file name, such as prices.pdf, must not be looked up as a host."""
    if "://" in source:
        return True
    host = _HOST.match(source)
    if not host or names_file(f"/{host[1]}") or _FILE_ENDING.search(host[1]):
        return False
    return not Path(host[0]).exists()


def _read_file(source: str) -> bytes:
    """One byte over the limit is enough for the reader to refuse it."""
    try:
        with sys.stdin.buffer if source == "-" else Path(source).open("rb") as file:
            return file.read(LARGEST_DOCUMENT + 1)
    except OSError as error:
        raise CommandError(f"Cannot read {source}: {error.strerror}.") from None


def _describe(report: ImportReport) -> Iterator[str]:
    for verb, names in (("added", report.added), ("changed", report.changed), ("removed", report.removed)):
        yield from (f"{verb:<9} {' '.join(name.split())}" for name in names)
    yield from (
        f"kept      {name}, as staff left it. To replace it, add --overwrite-edits." for name in report.kept_edits
    )
    yield from (f"Notice: {notice}" for notice in report.notices)
    yield from (f"Contradiction: {sentence}" for sentence in report.contradictions)
    counts = f"{len(report.added)} added, {len(report.changed)} changed, {len(report.removed)} removed"
    yield f"{counts}, {report.unchanged} unchanged."
