"""Compares who is waiting with what a device has been told, and pushes the difference."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import OuterRef, Subquery
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from conversations.models import Conversation, Message, StateChange
from plumbing.admin.display import list_url
from plumbing.database import write_transaction
from plumbing.http import OutboundError
from plumbing.jobs.queue import schedule
from workbench.accounts.second_factor import must_enrol
from workbench.desk.queue import conversations_of, may_see_conversations, waiting_for
from workbench.models.push import PushDevice, PushedWait
from workbench.push.devices import delete_devices, is_usable
from workbench.push.names import customer_name, hides_names
from workbench.push.web_push import send_push

logger = logging.getLogger(__name__)

PUSH_JOB = "push"
_FRESH_FOR = timedelta(minutes=15)
_BURST = timedelta(minutes=2)  # More messages in the same wait, this soon after its push, get none.
_BETWEEN_ROUNDS = timedelta(seconds=2)  # So that a rush of hand-offs is grouped.
_BETWEEN_SOUNDS = timedelta(seconds=10)
_MOST_PUSHED_APART = 3
_PAUSES_SECONDS = (2, 5, 15, 30, 60)
_GONE = (404, 410)


@dataclass(frozen=True)
class _Wait:
    conversation: Conversation
    began_at: datetime
    news_at: datetime  # The hand-off, or the customer's latest message since.


def send_pending_pushes(device: PushDevice, *, now: datetime) -> None:
    """At least once: a repeat has the same tag, so the device shows one notification."""
    if not is_usable(device):
        delete_devices(PushDevice.objects.filter(pk=device.pk))
        return
    if device.next_push_at and device.next_push_at > now:
        _run_again(device, device.next_push_at)
        return
    waits = _find_untold_waits(device, now)
    groups = [waits] if len(waits) > _MOST_PUSHED_APART else [[wait] for wait in waits]
    for group in groups:
        with translation.override(device.language):
            message = _write_message(group, device.user)
        is_silent = device.sounded_at is not None and abs(now - device.sounded_at) < _BETWEEN_SOUNDS
        life = max(wait.news_at for wait in group) + _FRESH_FOR - now
        try:
            send_push(device, {**message, "silent": is_silent}, life=life, now=now)
        except OutboundError as error:
            _retry_if_useful(device, error, now)
            return
        device.sounded_at, device.failures = device.sounded_at if is_silent else now, 0
        _record_push(device, group, now)


def send_test_push(device: PushDevice, *, now: datetime) -> bool:
    """Says whether the push service took it."""
    message = {
        "title": _("Notifications are working"),
        "body": _("This is how you will hear that a customer is waiting."),
        "url": reverse("workbench:notifications"),
        "tag": "test",
        "silent": False,
    }
    try:
        send_push(device, message, life=timedelta(minutes=1), now=now)
    except OutboundError as error:
        _record_failure(device, error)
        return False
    _update_device(device, failures=0, next_push_at=None)
    return True


def _find_untold_waits(device: PushDevice, now: datetime) -> list[_Wait]:
    if not may_see_conversations(device.user) or must_enrol(device.user):
        return []
    oldest = max(now - _FRESH_FOR, device.created_at)
    told = {row.conversation_id: row for row in device.pushed_waits.all()}
    unanswered = Message.objects.filter(role=Message.Role.CUSTOMER, status=Message.Status.WAITING)
    waiting = conversations_of(device.user).filter(waiting_for(device.user))
    untold = []
    for conversation in waiting.select_related("inbox", "contact").annotate(
        wrote_at=Subquery(unanswered.filter(conversation=OuterRef("pk")).order_by("-pk").values("created_at")[:1]),
        moved_at=Subquery(StateChange.objects.filter(conversation=OuterRef("pk")).order_by("-at").values("at")[:1]),
    ):
        wait, last = _wait_of(conversation), told.get(conversation.pk)
        if wait is None or wait.news_at < oldest:
            continue
        if last is None or last.began_at != wait.began_at or wait.news_at > last.pushed_at + _BURST:
            untold.append(wait)
    return sorted(untold, key=lambda wait: wait.news_at)


def _wait_of(conversation: Any) -> _Wait | None:
    """None if its customer has not written since someone took it, which is no news to them."""
    moved_at = conversation.moved_at or conversation.state_since
    # While the bot answers the rest of a group, their messages are not for staff.
    wrote_at = None if conversation.is_bot_active else conversation.wrote_at
    if conversation.state == Conversation.State.HUMAN and (wrote_at is None or wrote_at <= moved_at):
        return None
    return _Wait(conversation, max(moved_at, conversation.waiting_since), max(moved_at, wrote_at or moved_at))


def _write_message(waits: list[_Wait], user: User) -> dict[str, str]:
    """It quotes no message, since a locked phone shows it. Cut names keep it far below the 4 KB that a push holds."""
    names = [] if hides_names(user) else [name for wait in waits if (name := customer_name(wait.conversation))]
    if (count := len(waits)) > 1:
        title = ngettext("%(count)s customer is waiting", "%(count)s customers are waiting", count) % {"count": count}
        body = ", ".join(names[:5]) + ("…" if names and count > len(names[:5]) else "")
        return {"title": title, "body": body, "url": f"{list_url(Conversation)}?waiting=yes", "tag": "queue"}
    conversation = waits[0].conversation
    is_in_triage = conversation.state == Conversation.State.TRIAGE
    reason = conversation.get_triage_reason_display() if is_in_triage else _("New message")
    return {
        "title": names[0] if names else _("A customer is waiting"),
        "body": f"{reason} · {conversation.inbox.name}",
        "url": reverse("admin:conversations_conversation_change", args=[conversation.pk]),
        "tag": f"conversation-{conversation.pk}",
    }


def _record_push(device: PushDevice, waits: list[_Wait], now: datetime) -> None:
    with write_transaction():
        if not _update_device(device, failures=0, sounded_at=device.sounded_at, next_push_at=now + _BETWEEN_ROUNDS):
            return
        ids = [wait.conversation.pk for wait in waits]
        unerased = set(Conversation.objects.filter(pk__in=ids).values_list("pk", flat=True))
        device.pushed_waits.filter(pushed_at__lt=now - _FRESH_FOR - _BURST).delete()
        PushedWait.objects.bulk_create(
            [
                PushedWait(device=device, conversation=wait.conversation, began_at=wait.began_at, pushed_at=now)
                for wait in waits
                if wait.conversation.pk in unerased
            ],
            update_conflicts=True,
            unique_fields=["device", "conversation"],
            update_fields=["began_at", "pushed_at"],
        )


def _retry_if_useful(device: PushDevice, error: OutboundError, now: datetime) -> None:
    """The pauses grow, and the tries end when nothing fresh is left to push."""
    _record_failure(device, error)
    if not error.is_permanent:
        seconds = max(_PAUSES_SECONDS[min(device.failures, len(_PAUSES_SECONDS) - 1)], error.retry_after or 0)
        retry_at = now + timedelta(seconds=min(seconds, _FRESH_FOR.total_seconds()))
        _update_device(device, next_push_at=retry_at)
        _run_again(device, retry_at)


def _record_failure(device: PushDevice, error: OutboundError) -> None:
    if error.status in _GONE:
        delete_devices(PushDevice.objects.filter(pk=device.pk))
        return
    # Not the error's text, in which the push service may quote the endpoint.
    logger.warning("Could not push to device %s (%s)", device.pk, error.status or type(error).__name__)
    _update_device(device, failures=device.failures + 1)


def _update_device(device: PushDevice, **values: object) -> bool:
    """False if it has been switched off meanwhile."""
    with write_transaction():
        return bool(PushDevice.objects.filter(pk=device.pk).update(**values))


def _run_again(device: PushDevice, at: datetime) -> None:
    with write_transaction():
        schedule(PUSH_JOB, device.pk, at=at, owner_id=device.pk)
