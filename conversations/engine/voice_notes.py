"""Turns a customer's voice notes into the text of their message, so that whatever reads text reads them too."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Min, QuerySet
from django.utils import timezone, translation

from conversations.alarms import clear_alarm, raise_alarm, report_bug
from conversations.attachments.kinds import (
    Attachment,
    file_error,
    file_uid,
    is_voice_note,
    join_transcripts,
    transcript_of,
)
from conversations.attachments.problems import FileProblem, NotTranscribed, TranscriptProblem
from conversations.budget import OverBudget, reserve_for_recording
from conversations.engine.attachment_jobs import KEEP_FILES_JOB, TRANSCRIBE_JOB, is_unfetched, retry_time
from conversations.engine.group_messages import process_group_message
from conversations.engine.lock import locked
from conversations.models import Agent, Alarm, Conversation, Inbox, Message
from plumbing.database import write_transaction
from plumbing.file_storage import FileMissing, StorageError
from plumbing.files import read_file
from plumbing.http import OutboundError
from plumbing.jobs.queue import Lease, schedule
from plumbing.jobs.workers import a_worker_started_since
from plumbing.text import storable
from scenarios.llm.providers import default_provider
from scenarios.llm.transcription import transcribe
from scenarios.models import Provider

LONGEST_WAIT = timedelta(seconds=60)  # Enough for a dead process's lease to run out and the work to be done again.

_JOB_SECONDS = 180  # A transcript that misses its turn still serves staff and later turns.
_MOST_BYTES = 16 * 1024 * 1024  # WhatsApp's own limit.
_MOST_IN_A_MESSAGE = 5
# What transcription endpoints commonly take, under the names and types that they know. MP4 and WebM may be only sound.
_UPLOADS = {
    "audio/ogg": ("voice.ogg", "audio/ogg"),  # WhatsApp calls it .oga, which some endpoints refuse.
    "audio/mpeg": ("voice.mp3", "audio/mpeg"),
    "audio/wav": ("voice.wav", "audio/wav"),
    "audio/flac": ("voice.flac", "audio/flac"),
    "audio/mp4": ("voice.m4a", "audio/mp4"),
    "video/mp4": ("voice.m4a", "audio/mp4"),
    "video/webm": ("voice.webm", "audio/webm"),
}
_WHEN_NOT_KEPT: dict[FileProblem | None, TranscriptProblem] = {
    FileProblem.TOO_LARGE: TranscriptProblem.TOO_LARGE,
    FileProblem.REFUSED_TYPE: TranscriptProblem.UNKNOWN_FORMAT,
}


def start_transcription(message: Message, *, now: datetime) -> None:
    """Schedule the transcription of a new message's voice notes. Call under the conversation's lock."""
    if not any(map(_lacks_transcript, message.attachments)):
        if join_transcripts(message.attachments):
            _store(message, message.attachments)
    elif not transcribers(message.conversation.inbox.agent):
        _store(message, _all_failed(message, TranscriptProblem.NOT_SET_UP))
    else:
        # Notes that overlap share one deadline, or a stream of them would put the answer off for ever.
        others = _awaited(message.conversation).filter(transcript_due_at__gt=now)
        message.transcript_due_at = others.aggregate(due=Min("transcript_due_at"))["due"] or now + LONGEST_WAIT
        message.save(update_fields=["transcript_due_at"])
        if not _awaits_files(message):  # Otherwise the job that keeps them schedules this one.
            schedule(TRANSCRIBE_JOB, message.pk, at=now, owner_id=message.conversation.inbox_id)


def transcribers(agent: Agent) -> list[Provider]:
    """The agent's own providers that transcribe. If none does, as with an outside agent, the first that does."""
    able = list(Provider.objects.exclude(transcription_model=""))
    main_id = agent.provider_id or getattr(default_provider(), "pk", None)
    own_ids = dict.fromkeys([main_id, agent.fallback_provider_id])
    return [provider for pk in own_ids for provider in able if provider.pk == pk] or able[:1]


def wait_again_after_restart(conversation: Conversation, due_at: datetime, *, now: datetime) -> bool:
    """Time in which Roteiro was down is not the provider's. Call under the conversation's lock."""
    if not a_worker_started_since(due_at - LONGEST_WAIT):
        return False
    return bool(_awaited(conversation).update(transcript_due_at=now + LONGEST_WAIT))


def run_transcription(lease: Lease) -> None:
    if (message := _pending(lease).select_related("conversation__inbox__agent").first()) is None:
        return
    inbox, deadline = message.conversation.inbox, time.monotonic() + _JOB_SECONDS
    if _awaits_files(message):  # As after an upgrade from a release that kept none.
        with write_transaction():
            _pending(lease).filter(files_due_at=None).update(files_due_at=message.created_at)
            schedule(KEEP_FILES_JOB, message.pk, at=timezone.now(), owner_id=inbox.pk)
        return
    attachments = _all_failed(message, TranscriptProblem.TOO_LARGE)  # Which stays on those beyond the limit.
    pending = [(index, one) for index, one in enumerate(message.attachments) if _lacks_transcript(one)]
    with translation.override(inbox.locale):
        for index, attachment in pending[:_MOST_IN_A_MESSAGE]:
            try:
                attachments[index] = {**attachment, "transcript": _transcribe_attachment(attachment, message, deadline)}
            except NotTranscribed as failure:
                attachments[index] = _failed(attachment, failure.problem)
            except StorageError as error:
                raise_alarm(Alarm.Kind.FILES, inbox.slug, str(error), now=timezone.now())
                if at := retry_time(message, now=timezone.now()):
                    with write_transaction():
                        schedule(TRANSCRIBE_JOB, message.pk, at=at, owner_id=inbox.pk)
                    return
                attachments[index] = _failed(attachment, TranscriptProblem.NOT_FETCHED)
    _finish(lease, message.conversation_id, attachments)


def give_up_transcription(lease: Lease, error: Exception) -> None:
    report_bug(lease.kind, error, now=timezone.now())
    if message := _pending(lease).first():
        _finish(lease, message.conversation_id, _all_failed(message, TranscriptProblem.FAILED))


def _transcribe_attachment(attachment: Attachment, message: Message, deadline: float) -> str:
    inbox = message.conversation.inbox
    if not (providers := transcribers(inbox.agent)):
        raise NotTranscribed(TranscriptProblem.NOT_SET_UP)
    upload = _read_recording(attachment)
    try:
        reserve_for_recording(inbox, len(upload[1]), now=timezone.now())
    except OverBudget:
        raise NotTranscribed(TranscriptProblem.OVER_BUDGET) from None
    text = _call_providers(providers, upload, inbox, deadline)
    if not any(map(str.isalnum, text)):
        raise NotTranscribed(TranscriptProblem.NO_SPEECH)
    if len(text) > settings.MAX_MESSAGE_CHARACTERS:
        raise NotTranscribed(TranscriptProblem.TOO_LARGE)
    return storable(text)


def _read_recording(attachment: Attachment) -> tuple[str, bytes, str]:
    """The name, bytes and type to upload."""
    if not (uid := file_uid(attachment)):
        raise NotTranscribed(_WHEN_NOT_KEPT.get(file_error(attachment), TranscriptProblem.NOT_FETCHED))
    if attachment.get("media_type") not in _UPLOADS:
        raise NotTranscribed(TranscriptProblem.UNKNOWN_FORMAT)
    if attachment["size"] > _MOST_BYTES:
        raise NotTranscribed(TranscriptProblem.TOO_LARGE)
    name, media_type = _UPLOADS[attachment["media_type"]]
    try:
        return name, read_file(uid), media_type
    except FileMissing:
        raise NotTranscribed(TranscriptProblem.NOT_FETCHED) from None


def _call_providers(providers: list[Provider], upload: tuple[str, bytes, str], inbox: Inbox, deadline: float) -> str:
    """The alarm is not the provider's own, which its next chat completion would clear."""
    failures = []
    for provider in providers:
        seconds = deadline - time.monotonic()
        if provider != providers[-1]:  # One that hangs must leave the fallback time before the turn starts.
            seconds = min(seconds, LONGEST_WAIT.total_seconds() / 2)
        try:
            text = transcribe(provider, upload, seconds=seconds)
        except OutboundError as error:
            if error.status == 413:
                raise NotTranscribed(TranscriptProblem.TOO_LARGE) from None
            failures.append(f"{provider}: {error}")
            raise_alarm(Alarm.Kind.TRANSCRIPTION, inbox.slug, "\n".join(failures), now=timezone.now())
        else:
            if not failures:
                clear_alarm(Alarm.Kind.TRANSCRIPTION, inbox.slug, now=timezone.now())
            return text
    raise NotTranscribed(TranscriptProblem.FAILED)


def _finish(lease: Lease, conversation_id: int, attachments: Sequence[Attachment]) -> None:
    """The first run to finish counts. Leaving the lock brings the conversation's timer forward."""
    with locked(conversation_id, now=timezone.now()) as conversation:
        if message := _pending(lease).first():
            message.conversation = conversation
            # Other files of the message may have been kept meanwhile.
            pairs = zip(message.attachments, attachments, strict=True)
            _store(message, [heard if _lacks_transcript(stored) else stored for stored, heard in pairs])
            if conversation.is_group:
                process_group_message(message, message.statement.speaker, now=timezone.now())


def _store(message: Message, attachments: Sequence[Attachment]) -> None:
    message.text = "\n".join(filter(None, [message.text, join_transcripts(attachments)]))
    message.attachments, message.transcript_due_at = list(attachments), None
    message.save(update_fields=["text", "attachments", "transcript_due_at"])


def _pending(lease: Lease) -> QuerySet[Message]:
    return Message.objects.filter(pk=lease.subject_id, transcript_due_at__isnull=False)


def _awaited(conversation: Conversation) -> QuerySet[Message]:
    return conversation.messages.filter(status=Message.Status.WAITING, transcript_due_at__isnull=False)


def _awaits_files(message: Message) -> bool:
    inbox = message.conversation.inbox
    return any(_lacks_transcript(one) and is_unfetched(one, inbox) for one in message.attachments)


def _lacks_transcript(attachment: Attachment) -> bool:
    return is_voice_note(attachment) and not transcript_of(attachment)


def _all_failed(message: Message, problem: TranscriptProblem) -> list[Attachment]:
    return [_failed(one, problem) if _lacks_transcript(one) else one for one in message.attachments]


def _failed(attachment: Attachment, problem: TranscriptProblem) -> Attachment:
    return {**attachment, "transcript_error": problem.value}
