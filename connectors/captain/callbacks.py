"""Handles a callback whose signature is good: once, and only for the turn that it is known to be for.

Captain's plugin says neither what a text is nor, unless its route is told to, which turn it answers.
"""

from datetime import datetime, timedelta

from django.core.exceptions import ObjectDoesNotExist
from django.utils import translation
from django.utils.translation import gettext as _

from connectors.captain import dispatches
from connectors.captain.classification import classify_content, is_resend, without_prefix
from connectors.captain.protocol import THREAD_LINE
from conversations.agents.base import ReplyType
from conversations.alarms import clear_alarm, raise_alarm
from conversations.engine.context import load_context
from conversations.engine.replies import ReplyOutcome, submit_reply
from conversations.engine.tokens import issue_token
from conversations.models import Alarm, Attempt, CaptainCallback, Inbox
from plumbing.database import write_transaction

UNMATCHED = "unmatched"
CLOCK_TOLERANCE = timedelta(minutes=5)

_KEPT_FOR = timedelta(days=1)  # Longer than any timestamp is good for.
_STRAYS_LISTED = 20


def record_callback(inbox: Inbox, signature: str, content: str, *, now: datetime) -> CaptainCallback | None:
    """None for a replay, even to another inbox: the URL, which names the inbox, is not signed."""
    facts = {"inbox": inbox, "characters": len(content), "received_at": now}
    with write_transaction():
        CaptainCallback.objects.filter(received_at__lt=now - _KEPT_FOR).delete()
        callback, is_new = CaptainCallback.objects.get_or_create(signature=signature, defaults=facts)
    return callback if is_new else None


def handle_callback(callback: CaptainCallback, content: str, thread_id: str, *, now: datetime) -> str:
    """An `Outcome`, or `UNMATCHED`. Raises `AmbiguousCallback`."""
    inbox = callback.inbox
    attempt = dispatches.find_attempt_by_thread(inbox, thread_id) if thread_id else _only_possible_attempt(inbox, now)
    if attempt is None:
        stray = CaptainCallback.Stray.UNKNOWN_ID if thread_id else CaptainCallback.Stray.NO_DISPATCH
        _record_stray(callback, stray, now)
        return UNMATCHED
    if thread_id:
        clear_alarm(Alarm.Kind.UNNAMED_TURN, inbox.slug, now=now)
    elif is_resend(content) and dispatches.was_just_answered(inbox, now=now):
        return ReplyOutcome.DUPLICATE  # Only our response was lost. Taken again, it would answer the next attempt.
    return _submit(inbox, attempt, content, is_named=bool(thread_id), now=now)


def _submit(inbox: Inbox, attempt: Attempt, content: str, *, is_named: bool, now: datetime) -> ReplyOutcome:
    try:
        case = load_context(attempt.turn_id, now=now).case(without_prefix(content))
    except ObjectDoesNotExist:
        return ReplyOutcome.STALE  # Erased meanwhile.
    reply = classify_content(content, case=case, token=issue_token(attempt))
    outcome = submit_reply(attempt, reply, now=now)
    # A failure comes as several lines, and a summary may follow it. With no id, nobody can count the runs behind them.
    if reply.type == ReplyType.REPLY or (is_named and reply.type == ReplyType.ERROR):
        dispatches.mark_answered(inbox, attempt, is_named=is_named, now=now)
    return outcome


def _only_possible_attempt(inbox: Inbox, now: datetime) -> Attempt | None:
    try:
        return dispatches.find_attempt_by_elimination(inbox, now=now)
    except dispatches.AmbiguousCallback:
        with translation.override(inbox.locale):
            advice = _(
                "Hermes had more than one customer to answer and did not say which, so its reply was not sent. "
                "In this inbox's route in Hermes, add this line under deliver_extra: %(line)s"
            )
        raise_alarm(Alarm.Kind.UNNAMED_TURN, inbox.slug, advice % {"line": THREAD_LINE}, now=now)
        raise


def _record_stray(callback: CaptainCallback, stray: CaptainCallback.Stray, now: datetime) -> None:
    """Its words are not kept: nobody knows whose they are, so no erasure could find them."""
    inbox = callback.inbox
    with write_transaction():
        CaptainCallback.objects.filter(pk=callback.pk).update(stray=stray)
    latest = CaptainCallback.objects.filter(inbox=inbox).exclude(stray="").order_by("-pk")[:_STRAYS_LISTED]
    with translation.override(inbox.locale):
        advice = _(
            "Nothing was sent to a customer, and the text was not kept. Check that the route's callback address "
            "names the right inbox, that Captain no longer sends to that route, and that its deliver_extra has: "
            "%(line)s"
        )
        lines = [*(_describe(row, inbox) for row in latest), advice % {"line": THREAD_LINE}]
    raise_alarm(Alarm.Kind.STRAY_REPLY, inbox.slug, "\n".join(lines), now=now)


def _describe(stray: CaptainCallback, inbox: Inbox) -> str:
    if stray.stray == CaptainCallback.Stray.UNKNOWN_ID:
        line = _("%(time)s, length %(length)s: its thread_id is no turn of this inbox.")
    else:
        line = _("%(time)s, length %(length)s: it had no thread_id, and no reply was awaited.")
    return line % {"time": f"{stray.received_at.astimezone(inbox.zone):%Y-%m-%d %H:%M:%S}", "length": stray.characters}
