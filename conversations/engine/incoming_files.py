"""Keeps the files that come with a message, since channels' links expire."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db.models import F, Min, QuerySet
from django.utils import timezone, translation

from conversations.agents import AGENT_KINDS
from conversations.alarms import report_bug
from conversations.attachments.fetching import fetch_attachment
from conversations.attachments.kinds import (
    Attachment,
    attachment_url,
    file_uid,
    is_image,
    is_voice_note,
    stated_name,
    without_stored_file,
)
from conversations.attachments.problems import FileNotKept, FileProblem
from conversations.attachments.storing import save_customer_file
from conversations.engine.attachment_jobs import KEEP_FILES_JOB, TRANSCRIBE_JOB, is_unfetched, retry_time
from conversations.engine.lock import locked
from conversations.engine.voice_notes import start_transcription
from conversations.models import Conversation, Message, MessageFile
from plumbing.database import write_transaction
from plumbing.file_sweep import schedule_file_sweep, unused_files
from plumbing.jobs.queue import Lease, schedule
from plumbing.jobs.workers import a_worker_started_since
from plumbing.models import StoredFile

LONGEST_FILE_WAIT = timedelta(seconds=15)
_MOST_IN_A_MESSAGE = 20


def process_attachments(message: Message, *, now: datetime, edited: Message | None = None) -> None:
    """Start to keep and transcribe what came with a message. Call under the conversation's lock."""
    _link_stored_files(message, edited)
    is_from_customer = message.role == Message.Role.CUSTOMER
    # What staff sent from another program stays there, unless only the channel's token can open it.
    if any(is_from_customer or not attachment_url(one) for one in _unfetched(message).values()):
        message.files_due_at = _wait_until(message, now) if _is_awaited(message) else message.created_at
        message.save(update_fields=["files_due_at"])
        schedule(KEEP_FILES_JOB, message.pk, at=now, owner_id=message.conversation.inbox_id)
    if is_from_customer:
        start_transcription(message, now=now)


def wait_for_files_after_restart(conversation: Conversation, *, now: datetime) -> bool:
    """Time in which Roteiro was down is not the channel's. Call under the conversation's lock."""
    awaited = _awaited(conversation)
    first_due = awaited.aggregate(due=Min("files_due_at"))["due"]
    if first_due is None or not a_worker_started_since(first_due - LONGEST_FILE_WAIT):
        return False
    return bool(awaited.update(files_due_at=now + LONGEST_FILE_WAIT))


def keep_files(lease: Lease) -> None:
    """Each file is recorded as soon as it is settled, so a repeat fetches only the rest."""
    if (message := _pending(lease).first()) is None:
        return
    inbox, retries = message.conversation.inbox, []
    # Voice notes first and photos before a video, since a turn may be waiting for them.
    in_order = sorted(_unfetched(message).items(), key=lambda pair: (not is_voice_note(pair[1]), not is_image(pair[1])))
    for index, attachment in in_order:
        try:
            with translation.override(inbox.locale):
                file = _fetch_and_store(message, index, attachment)
        except FileNotKept as failure:
            if failure.may_pass and (at := retry_time(message, now=timezone.now(), least=failure.retry_after)):
                retries.append(at)
            elif not _record(lease, message, {index: failure.problem}):
                return
        else:
            if not _record(lease, message, {index: file}):
                return
    if retries:
        with write_transaction():
            schedule(KEEP_FILES_JOB, message.pk, at=min(retries), owner_id=inbox.pk)
    elif not in_order:  # The inbox has changed its channel.
        _record(lease, message, {})


def give_up_keeping(lease: Lease, error: Exception) -> None:
    report_bug(lease.kind, error, now=timezone.now())
    if message := _pending(lease).first():
        _record(lease, message, dict.fromkeys(_unfetched(message), FileProblem.NOT_FETCHED))


def _fetch_and_store(message: Message, index: int, attachment: Attachment) -> StoredFile:
    inbox = message.conversation.inbox
    if index >= _MOST_IN_A_MESSAGE:
        raise FileNotKept(FileProblem.TOO_MANY)
    content = fetch_attachment(attachment, inbox, age=timezone.now() - message.created_at)
    try:
        return save_customer_file(inbox, content, name=stated_name(attachment), now=timezone.now())
    except ValidationError as error:
        problem = FileProblem.NOT_FETCHED if error.code == "empty" else FileProblem(str(error.code))
        raise FileNotKept(problem, may_pass=problem == FileProblem.STORAGE_FAILED) from None


def _record(lease: Lease, fetched: Message, results: dict[int, StoredFile | FileProblem]) -> bool:
    """Returns whether any file is still to be fetched. Leaving the lock brings the conversation's timer forward."""
    now, message = timezone.now(), None
    with write_transaction():
        with suppress(Conversation.DoesNotExist), locked(fetched.conversation_id, now=now):
            if message := _pending(lease).first():
                _apply(message, results, now)
        for file in results.values():
            if isinstance(file, StoredFile):  # Unused, if the message was erased or another run was quicker.
                schedule_file_sweep(file.pk, at=now)
    return bool(message and message.files_due_at)


def _apply(message: Message, results: dict[int, StoredFile | FileProblem], now: datetime) -> None:
    for index in results.keys() & _unfetched(message).keys():
        attachment = message.attachments[index]
        if isinstance(result := results[index], StoredFile):
            MessageFile.objects.create(message=message, file=result)
            as_sent = {key: attachment[key] for key in ("type", "name") if attachment.get(key)}
            attachment |= result.as_attachment() | as_sent
        else:
            attachment["file_error"] = result.value
    unfetched = _unfetched(message).values()
    if not _is_awaited(message):
        message.files_due_at = message.created_at if unfetched else None
    message.save(update_fields=["attachments", "files_due_at"])
    if message.transcript_due_at and not any(map(is_voice_note, unfetched)):
        schedule(TRANSCRIBE_JOB, message.pk, at=now, owner_id=message.conversation.inbox_id)


def _link_stored_files(message: Message, edited: Message | None) -> None:
    """Only a file that a view has just stored, or that the edited message had. Any other id is dropped."""
    if not (uids := set(filter(None, map(file_uid, message.attachments)))):
        return
    files = list(unused_files().filter(uid__in=uids))
    files += StoredFile.objects.filter(uid__in=uids, message_files__message__in=[message, edited or message])
    MessageFile.objects.bulk_create([MessageFile(message=message, file=file) for file in files], ignore_conflicts=True)
    if foreign := uids - {str(file.uid) for file in files}:
        message.attachments = [
            without_stored_file(one) if file_uid(one) in foreign else one for one in message.attachments
        ]
        message.save(update_fields=["attachments"])


def _unfetched(message: Message) -> dict[int, Attachment]:
    inbox = message.conversation.inbox
    return {index: one for index, one in enumerate(message.attachments) if is_unfetched(one, inbox)}


def _is_awaited(message: Message) -> bool:
    """Whether the agent would use a file that is still to come. Voice notes have a wait of their own."""
    if message.role != Message.Role.CUSTOMER or not (unfetched := _unfetched(message).values()):
        return False
    agent = message.conversation.inbox.agent
    return any(AGENT_KINDS[agent.kind].needs_file(agent, one) for one in unfetched)


def _wait_until(message: Message, now: datetime) -> datetime:
    """Files that overlap share one deadline, or a stream of them would put the answer off for ever."""
    others = _awaited(message.conversation).filter(files_due_at__gt=now)
    return others.aggregate(due=Min("files_due_at"))["due"] or now + LONGEST_FILE_WAIT


def _awaited(conversation: Conversation) -> QuerySet[Message]:
    return conversation.messages.filter(status=Message.Status.WAITING, files_due_at__gt=F("created_at"))


def _pending(lease: Lease) -> QuerySet[Message]:
    messages = Message.objects.filter(pk=lease.subject_id, files_due_at__isnull=False)
    return messages.select_related("conversation__inbox__agent")
