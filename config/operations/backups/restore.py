"""Restores a backup: builds the tables as it knew them, fills them and migrates them, all in one transaction."""

import dataclasses
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO

from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, DataError, IntegrityError, connection, transaction
from django.db.models import Model, Q
from django.utils import translation
from django.utils.translation import gettext as _

from config.operations.backups.archive import Archive, BackupError, Header, Row, Section
from config.operations.backups.erasures import (
    ErasedAgain,
    cancel_used_codes,
    erase_again,
    read_erasures,
    read_recovery_codes,
    read_revoked_keys,
    read_stored_files,
    revoke_again,
)
from config.operations.backups.files import FileReport, FileSpool, sweep_replaced_files
from config.operations.backups.rows import columns_of, write_rows
from config.operations.backups.save import holds_data
from config.operations.backups.schema import Schema, our_tables, upgrade
from config.operations.stored_secrets import can_decrypt, describe_secret
from config.setup_lock import setup_lock
from conversations.engine import outbox
from conversations.engine.lock import locked
from conversations.engine.ownership import escalate
from conversations.models import Conversation, Delivery, Message, ScheduledMessage, TriageReason, Turn
from conversations.scheduled.sending import pass_to_staff
from plumbing.fields import encrypted_fields
from plumbing.jobs.workers import live_workers
from plumbing.models import Worker
from workbench.models.alert import AlertRecipient

_WRONG_KEY = (
    "The backup's secrets were encrypted with another secret key. Copy the original `secret_key` file into the data "
    "folder, or set ROTEIRO_SECRET_KEY to its content. If the key is lost, add --forget-secrets and enter them again."
)


@dataclass(frozen=True)
class Restored:
    header: Header
    rows: int
    forgotten_secrets: list[str]
    passed_to_staff: int
    revoked_again: list[str]
    erased_again: ErasedAgain
    with_fewer_codes: list[str]
    files: FileReport = field(default_factory=FileReport)


def restore_backup(
    file: IO[bytes], *, now: datetime, replace: bool = False, resume: bool = False, forget_secrets: bool = False
) -> Restored:
    """The files are written after the commit. If that fails, `Restored.files` says why."""
    with closing(FileSpool()) as spool:
        restored = _restore_rows(Archive(file, spool.add), now, replace, resume, forget_secrets)
        return dataclasses.replace(restored, files=spool.write_to_storage())


def _restore_rows(archive: Archive, now: datetime, replace: bool, resume: bool, forget_secrets: bool) -> Restored:
    # SQLite can alter tables only with its foreign keys off, and can turn them off only outside a transaction.
    with setup_lock(), connection.constraint_checks_disabled(), transaction.atomic():
        _check_may_replace(replace=replace, now=now)
        revoked_keys, erasures, files = read_revoked_keys(), read_erasures(), read_stored_files()
        unused_codes = read_recovery_codes()
        _drop_tables()
        schema = Schema(archive.header.migrations)
        schema.create()
        forgotten = fill_tables(schema.models(), archive, forget_secrets=forget_secrets)
        upgrade()
        ContentType.objects.clear_cache()
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)  # For new permissions and roles.
        revoked, erased = revoke_again(revoked_keys), erase_again(erasures, now=now)
        with_fewer_codes = cancel_used_codes(unused_codes)
        sweep_replaced_files(files, now=now)
        passed_to_staff = 0 if resume else pass_unfinished_work_to_staff(now=now)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")  # Or its first queries would be planned for empty tables.
        else:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return Restored(archive.header, archive.row_count, forgotten, passed_to_staff, revoked, erased, with_fewer_codes)


def _check_may_replace(*, replace: bool, now: datetime) -> None:
    if Worker._meta.db_table in our_tables() and live_workers(now=now).exists():
        raise BackupError("Roteiro is running on this database. Stop every process; after a crash, wait 30 s.")
    if not replace and holds_data():
        raise BackupError("This database is not empty. To erase what it holds and restore over it, add --replace.")


def _drop_tables() -> None:
    with connection.schema_editor() as editor:
        for table in our_tables():
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def fill_tables(models: dict[str, type[Model]], archive: Archive, *, forget_secrets: bool) -> list[str]:
    """Returns the secrets that were emptied."""
    forgotten: list[str] = []
    for section in archive.sections():
        model = models.get(section.table)
        try:
            if model is None or sorted(section.columns) != sorted(columns_of(model)):
                raise BackupError(f"The backup's table {section.table} is not as its migrations describe it.")
            rows = _with_readable_secrets(section, model, forgotten if forget_secrets else None)
            write_rows(model, section.columns, rows)
        except (BackupError, DataError, IntegrityError, TypeError, ValueError) as error:
            archive.read_to_the_end()  # Damage may be the real cause, and only the checksum can tell.
            if isinstance(error, BackupError):
                raise
            raise BackupError(f"This database refuses a row of {section.table}: {_first_line(error)}") from None
    try:
        connection.check_constraints()
    except DatabaseError as error:
        raise BackupError(f"A row of the backup refers to one that it lacks: {_first_line(error)}") from None
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
    return forgotten


def _with_readable_secrets(section: Section, model: type[Model], forgotten: list[str] | None) -> Iterator[Row]:
    """Given a list, a secret that cannot be read is emptied and named in it."""
    places = [section.columns.index(column) for column in encrypted_fields(model)]
    for row in section.rows:
        for place in places:
            if row[place] and not can_decrypt(row[place]):
                if forgotten is None:
                    raise BackupError(_WRONG_KEY)
                slug = dict(zip(section.columns, row, strict=True)).get("slug", "")
                forgotten.append(describe_secret(model, slug, section.columns[place]))
                row[place] = ""
        yield row


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def pass_unfinished_work_to_staff(*, now: datetime) -> int:
    """It was probably finished after the backup, and could answer or book twice. Returns how many conversations."""
    AlertRecipient.objects.update(summarised_until=now)  # Or a weekly summary could be sent twice.
    queued = Delivery.objects.filter(status=Delivery.Status.QUEUED)
    queued.exclude(kind=Delivery.Kind.MESSAGE).update(status=Delivery.Status.CANCELLED)
    waiting = Message.objects.filter(status=Message.Status.WAITING)
    unfinished = Conversation.objects.filter(
        Q(pk__in=queued.values("conversation"))
        | Q(pk__in=Turn.objects.filter(status=Turn.Status.OPEN).values("conversation"))
        | Q(pk__in=waiting.values("conversation"), state=Conversation.State.BOT)
        | Q(pk__in=waiting.values("conversation"), triage_contact_ids__isnull=False)
    )
    conversation_ids = list(unfinished.values_list("pk", flat=True))
    for conversation_id in conversation_ids:
        _pass_to_staff(conversation_id, now)
    fell_due = dict(ScheduledMessage.objects.pending().filter(send_at__lte=now).values_list("pk", "conversation"))
    for scheduled_id in fell_due:
        pass_to_staff(scheduled_id, ScheduledMessage.Reason.RESTORED, now=now)
    return len({*conversation_ids, *fell_due.values()})


def _pass_to_staff(conversation_id: int, now: datetime) -> None:
    with locked(conversation_id, now=now) as conversation, translation.override(conversation.inbox.locale):
        detail = _("Roteiro was restored from a backup. The customer may have been answered already: check first.")
        unsent = list(outbox.queued(conversation).values_list("message_id", flat=True))
        outbox.queued(conversation).update(status=Delivery.Status.FAILED, error=detail)
        outbox.update_message_statuses(unsent)
        reason = TriageReason.DELIVERY_UNSURE if unsent else TriageReason.TOO_OLD
        escalate(conversation_id, reason, now=now, detail=detail, notify=False)
        outbox.cancel(outbox.queued(conversation).filter(kind=Delivery.Kind.MESSAGE))  # "Our team is away".
