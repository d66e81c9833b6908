"""Imports in progress: stores what staff sent, reads it in a job, and sweeps what nobody confirms."""

import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import F
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from plumbing.clock import confirmed_time
from plumbing.database import autocommit_writes, release_connection, write_transaction
from plumbing.documents.blocks import Document, DocumentError
from plumbing.documents.reader import LARGEST_DOCUMENT
from plumbing.file_storage import StorageError, read_bytes
from plumbing.files import save_private_bytes
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from plumbing.sites.pages import Page
from plumbing.spreadsheets.sheet import normalize_text
from plumbing.url_secrets import mask_url
from scenarios.knowledge.changes import lock_bases
from scenarios.knowledge.importing.source_names import name_of_address
from scenarios.knowledge.importing.sources import language_of, read_file_for
from scenarios.knowledge.importing.unattended import ImportOptions, import_unattended
from scenarios.models import KnowledgeBase, KnowledgeImport, KnowledgeSource

READ_JOB, SWEEP_JOB = "read_import", "sweep_imports"
KEPT_FOR = timedelta(days=1)

_MOST_TRIES = 3
_SECONDS_BETWEEN_REPORTS = 0.5

Status = KnowledgeImport.Status


def register_import_jobs() -> None:
    JOB_KINDS.register(READ_JOB, JobKind("imports", read_import, _give_up, KnowledgeImport))
    JOB_KINDS.register(SWEEP_JOB, JobKind("imports", sweep_imports))


def start_import(
    base: KnowledgeBase,
    *,
    content: bytes | None = None,
    name: str = "",
    url: str = "",
    keep_in_step: bool = False,
    author: Any,
    now: datetime,
    batch: uuid.UUID | None = None,
    choices: Mapping[str, str] | None = None,
    options: ImportOptions | None = None,
) -> KnowledgeImport:
    """Takes a file's content and name, or an address. Call it outside a transaction.

    What cannot be read does not raise, but ends as a failed import. Those of one `batch` are previewed together.
    With `options` there is no preview: it is imported as soon as it has been read.
    """
    file, error = None, ""
    if content is not None and len(content) > LARGEST_DOCUMENT:
        error = _("The file is larger than %(limit)s MB.") % {"limit": LARGEST_DOCUMENT // 1024**2}
    elif content:
        try:
            file = save_private_bytes(content, source="import", now=now)
        except ValidationError as refusal:
            error = refusal.messages[0]
    elif not url:
        error = _("The file is empty.")
    name = " ".join(normalize_text(name).split())[-240:] or name_of_address(url) or _("Pasted text")
    with write_transaction():
        pending = KnowledgeImport.objects.create(
            batch=batch or uuid.uuid4(),
            knowledge_base=base,
            source=KnowledgeSource.objects.create(knowledge_base=base, name=name, url=url),
            keep_in_step=keep_in_step,
            file=file,
            language=translation.get_language() or "",
            status=Status.FAILED if error else Status.READING,
            error=error,
            choices=dict(choices or {}),
            options=asdict(options) if options else None,
            author=author,
            started_at=now,
        )
        if not error:
            schedule(READ_JOB, pending.pk, at=now)
        schedule(SWEEP_JOB, pending.pk, at=now + KEPT_FOR)
    return pending


def read_again(pending: KnowledgeImport, *, now: datetime) -> None:
    with write_transaction():
        KnowledgeImport.objects.filter(pk=pending.pk).update(status=Status.READING, tries=0, done=0, error="")
        schedule(READ_JOB, pending.pk, at=now)


def pages_of(pending: KnowledgeImport) -> list[Page]:
    return [Page(url, Document.from_json(document), has_failed) for url, document, has_failed in pending.pages]


def read_import(lease: Lease) -> None:
    reading = KnowledgeImport.objects.filter(pk=lease.subject_id, status=Status.READING)
    if not (pending := reading.select_related("source", "file", "knowledge_base").first()):
        return
    if pending.tries >= _MOST_TRIES:  # It may be what stops the process.
        _give_up(lease)
        return
    with autocommit_writes():
        reading.update(tries=F("tries") + 1)
    last_report = 0.0

    def report(done: int, total: int) -> None:
        nonlocal last_report
        if time.monotonic() - last_report >= _SECONDS_BETWEEN_REPORTS:
            last_report = time.monotonic()
            with autocommit_writes():
                reading.update(done=done, total=total)
            release_connection()

    result: dict[str, Any]
    with translation.override(pending.language or None):
        try:
            pages = _read(pending, report)
            if pending.options:
                _import_at_once(pending, pages, ImportOptions(**pending.options))
                return
            stored = [[mask_url(page.url), page.document.to_json(), page.has_failed] for page in pages]
            result = {"status": Status.READ, "pages": stored}
        except DocumentError as error:
            result = {"status": Status.FAILED, "error": str(error)}
        except StorageError:
            result = {"status": Status.FAILED, "error": _("The file cannot be opened just now. Try again in a moment.")}
    with write_transaction(may_be_slow=True):
        reading.update(**result)


def sweep_imports(lease: Lease) -> None:
    """Deletes an import that nobody confirmed, whose file then goes too, and the sources that nothing refers to."""
    now = timezone.now()
    with write_transaction():
        pending = KnowledgeImport.objects.filter(pk=lease.subject_id).defer("pages")
        pending.filter(started_at__lte=confirmed_time(now) - KEPT_FOR).delete()
        if pending.exists():
            schedule(SWEEP_JOB, lease.subject_id, at=now + KEPT_FOR)
        KnowledgeSource.objects.filter(is_in_use=False, imports=None, changes=None, article=None, table=None).delete()


def _read(pending: KnowledgeImport, report: Callable[[int, int], None]) -> list[Page]:
    base = pending.knowledge_base
    if not pending.file:
        from plumbing.sites.fetching import fetch_documents  # It loads the readers, which are slow to import.

        return fetch_documents(pending.source.url, language=language_of(base), on_progress=report)
    content, encoding = read_bytes(pending.file), pending.choices.get("encoding", "")
    release_connection()
    return read_file_for(base, content, name=pending.source.name, encoding=encoding, on_progress=report)


def _import_at_once(pending: KnowledgeImport, pages: list[Page], options: ImportOptions) -> None:
    source, base = pending.source, pending.knowledge_base
    reading = KnowledgeImport.objects.filter(pk=pending.pk, status=Status.READING)
    with write_transaction(may_be_slow=True):
        lock_bases([base.pk])
        if not reading.exists():  # Another run has finished it, or the base is gone.
            return
        report = import_unattended(base, pages, options, name=source.name, url=source.url, now=timezone.now())
        if report.problems:
            reading.update(status=Status.FAILED, error="\n".join([*report.problems, *report.notices]))
        else:
            reading.update(status=Status.READ, result=asdict(report))


def _give_up(lease: Lease, error: Exception | None = None) -> None:
    with write_transaction():
        reading = KnowledgeImport.objects.filter(pk=lease.subject_id, status=Status.READING)
        with translation.override(reading.values_list("language", flat=True).first() or None):
            problem = _("Roteiro could not read this. Try saving it in another format, or paste its text.")
        reading.update(status=Status.FAILED, error=problem)
