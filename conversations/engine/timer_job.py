"""The timer's job: starts a turn, handles a missed deadline or resolves an idle conversation."""

from datetime import datetime

from django.utils import timezone

from conversations.alarms import report_bug
from conversations.engine.attempts import handle_missed_deadline
from conversations.engine.incoming_files import wait_for_files_after_restart
from conversations.engine.lock import locked, locked_without_saving, open_attempt
from conversations.engine.ownership import escalate, resolve
from conversations.engine.timer import IDLE_RECHECK, TIMER_JOB, Timer, Wait, is_idle, next_timer
from conversations.engine.turns import start_turn
from conversations.engine.voice_notes import wait_again_after_restart
from conversations.models import TriageReason
from conversations.scheduled.follow_ups import awaits_follow_up
from plumbing.jobs.queue import Lease, schedule


def fire_timer(conversation_id: int, *, now: datetime) -> None:
    with locked_without_saving(conversation_id) as conversation:
        timer = next_timer(conversation, open_attempt(conversation), now=now)
        seems_idle = timer and timer.wait == Wait.FOR_IDLENESS and timer.until <= now
        if seems_idle and (not is_idle(conversation, now=now) or awaits_follow_up(conversation)):
            schedule(TIMER_JOB, conversation_id, at=now + IDLE_RECHECK)
        else:
            _act_on(timer, conversation_id, now)


def _act_on(timer: Timer | None, conversation_id: int, now: datetime) -> None:
    with locked(conversation_id, now=now) as conversation:
        if timer is None or timer.until > now:
            return
        if timer.wait == Wait.FOR_ATTACHMENTS and (
            wait_again_after_restart(conversation, timer.until, now=now)
            or wait_for_files_after_restart(conversation, now=now)
        ):
            return
        if timer.wait in (Wait.FOR_DEBOUNCE, Wait.FOR_ATTACHMENTS):
            start_turn(conversation, list(timer.batch), sender_id=timer.sender_id, now=now)
        elif timer.wait == Wait.FOR_IDLENESS:
            resolve(conversation_id, now=now)
        elif attempt := open_attempt(conversation):
            handle_missed_deadline(attempt, now=now)


def run_timer(lease: Lease) -> None:
    fire_timer(lease.subject_id, now=timezone.now())


def give_up_timer(lease: Lease, error: Exception) -> None:
    now = timezone.now()
    report_bug(lease.kind, error, now=now)
    escalate(lease.subject_id, TriageReason.INTERNAL_ERROR, now=now)
