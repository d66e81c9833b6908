"""The engine's background work, and the lane that each kind runs in."""

from conversations.checking.examinations import register_examination_job
from conversations.embeddings import register_embedding_job
from conversations.engine.attachment_jobs import KEEP_FILES_JOB, TRANSCRIBE_JOB
from conversations.engine.attempts import give_up_attempt, run_attempt
from conversations.engine.delivery import deliver, give_up_delivery
from conversations.engine.incoming_files import give_up_keeping, keep_files
from conversations.engine.outbox import DELIVER_JOB
from conversations.engine.phone_messages import GREETINGS_JOB, recognise_greetings
from conversations.engine.timer import TIMER_JOB
from conversations.engine.timer_job import give_up_timer, run_timer
from conversations.engine.turns import RUN_JOB
from conversations.engine.voice_notes import give_up_transcription, run_transcription
from conversations.models import Attempt, Conversation, Delivery, Message, ScheduledMessage
from conversations.scheduled.reminders import SEND_JOB
from conversations.scheduled.sending import give_up_scheduled, run_scheduled
from conversations.tools.gateway import WATCH_JOB, watch_call
from plumbing.clock import DEADLINES
from plumbing.jobs.queue import JOB_KINDS, JobKind


def register_jobs() -> None:
    JOB_KINDS.register(TIMER_JOB, JobKind("timers", run_timer, give_up_timer, Conversation))
    JOB_KINDS.register(WATCH_JOB, JobKind("timers", watch_call))
    JOB_KINDS.register(GREETINGS_JOB, JobKind("timers", recognise_greetings))
    JOB_KINDS.register(RUN_JOB, JobKind("agents", run_attempt, give_up_attempt, Attempt))
    JOB_KINDS.register(KEEP_FILES_JOB, JobKind("agents", keep_files, give_up_keeping, Message))
    JOB_KINDS.register(TRANSCRIBE_JOB, JobKind("agents", run_transcription, give_up_transcription, Message))
    JOB_KINDS.register(DELIVER_JOB, JobKind("deliveries", deliver, give_up_delivery, Conversation))
    JOB_KINDS.register(SEND_JOB, JobKind("deliveries", run_scheduled, give_up_scheduled, ScheduledMessage))
    register_embedding_job()
    register_examination_job()
    DEADLINES.append((Attempt.objects.filter(status__in=Attempt.OPEN), "deadline"))
    for column in ("next_try_at", "tried_at"):  # The wait for an echo counts from the second.
        DEADLINES.append((Delivery.objects.filter(status=Delivery.Status.QUEUED), column))
    for column in ("transcript_due_at", "files_due_at"):
        DEADLINES.append((Message.objects.filter(status=Message.Status.WAITING), column))
