"""Keeps the alarm for a phone that has dropped. Evolution reports only some drops, so it is also asked every minute."""

from datetime import datetime, timedelta
from typing import Any

from django.core.cache import cache
from django.db.models.signals import post_save
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from connectors.evolution import client
from connectors.evolution.payloads import Connection, Event
from connectors.evolution.settings import CHANNEL_NAME
from conversations.alarms import clear_alarm, raise_alarm
from conversations.engine.outbox import DELIVER_JOB
from conversations.models import Alarm, Inbox
from plumbing.database import write_transaction
from plumbing.http import OutboundError
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, bring_forward, schedule

MONITOR_JOB = "monitor_evolution"

_INTERVAL = timedelta(minutes=1)
_AFTER_AN_EVENT = timedelta(seconds=10)
_GRACE = timedelta(minutes=2)  # Evolution often reconnects by itself.
_REMEMBERED_SECONDS = 600


def register_monitor_job() -> None:
    JOB_KINDS.register(MONITOR_JOB, JobKind("agents", _poll, subject=Inbox))  # The lane with threads to spare.
    post_save.connect(_start_polling, sender=Inbox)


def apply_connection_update(inbox: Inbox, event: Event, now: datetime) -> bool:
    """Events come in any order, so a poll soon checks what each has said."""
    state = Connection.read(event.data).state
    if state == "open":
        record_connected(inbox, now=now)
    elif state == "close" and not cache.get(_key("logout", inbox)):
        _raise(inbox, state, now)
    else:
        return False
    _schedule(inbox.pk, now + _AFTER_AN_EVENT)
    return True


def expect_logout(inbox: Inbox) -> None:
    """Roteiro is about to end a pairing that is under way, which Evolution reports as a drop."""
    cache.set(_key("logout", inbox), True, _REMEMBERED_SECONDS)


def record_connected(inbox: Inbox, *, now: datetime) -> None:
    cache.delete(_key("down", inbox))
    cache.delete(_key("logout", inbox))
    if clear_alarm(Alarm.Kind.DISCONNECTED, inbox.slug, now=now):
        bring_forward(DELIVER_JOB, owner_id=inbox.pk, now=now)


def _start_polling(instance: Inbox, **signal: Any) -> None:
    if instance.channel == CHANNEL_NAME:
        _schedule(instance.pk, timezone.now() + _INTERVAL)


def _poll(lease: Lease) -> None:
    if (inbox := Inbox.objects.filter(pk=lease.subject_id).first()) is None:
        return
    if inbox.channel != CHANNEL_NAME:
        clear_alarm(Alarm.Kind.DISCONNECTED, inbox.slug, now=timezone.now(), is_dismissal=True)
        return
    _schedule(inbox.pk, timezone.now() + _INTERVAL)  # First, so that an event during the call can make it sooner.
    state: str | OutboundError
    try:
        state = client.fetch_state(inbox)
    except OutboundError as error:
        state = error
    now = timezone.now()
    if state == "open":
        record_connected(inbox, now=now)
    elif inbox.conversations.exists() and (state == "close" or _time_down(inbox, now) >= _GRACE):
        _raise(inbox, state, now)  # Not for an inbox that is still being set up.


def _time_down(inbox: Inbox, now: datetime) -> timedelta:
    since = cache.get(_key("down", inbox), now.timestamp())
    cache.set(_key("down", inbox), since, _REMEMBERED_SECONDS)
    return timedelta(seconds=now.timestamp() - since)


def _raise(inbox: Inbox, state: str | OutboundError, now: datetime) -> None:
    with translation.override(inbox.locale):
        if isinstance(state, OutboundError):
            detail = f"{_('Evolution could not be asked about the phone.')} {client.explain_error(inbox, state).text}"
        elif state == "close":
            detail = _("WhatsApp has unlinked the phone. Open the inbox's page, and connect it again.")
        else:
            detail = _("Evolution has lost its link to WhatsApp. If it does not come back, open the inbox's page.")
    raise_alarm(Alarm.Kind.DISCONNECTED, inbox.slug, detail, now=now)


def _schedule(inbox_id: int, at: datetime) -> None:
    with write_transaction():
        schedule(MONITOR_JOB, inbox_id, at=at, owner_id=inbox_id)


def _key(fact: str, inbox: Inbox) -> str:
    return f"evolution:{fact}:{inbox.pk}"
