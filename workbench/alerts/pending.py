"""Compares what needs a person with what a recipient has been told, and sends the difference."""

import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import translation

from plumbing.clock import is_in_the_future
from plumbing.database import write_transaction
from plumbing.key_rotation import lasting_digest
from workbench.alerts.digests import write_digest
from workbench.alerts.recipients import record_failure, record_success
from workbench.alerts.situations import Situation, find_recovery, find_situations
from workbench.alerts.transports import NotSent, send_digest
from workbench.models.alert import Alert, AlertRecipient, Topic

_ROWS_AT_ONCE = 500
# For a recipient with no quiet period of its own.
_QUIET_BEFORE_A_NEW_WAIT, _QUIET_BEFORE_THE_REST = timedelta(minutes=1), timedelta(minutes=10)
Pending = dict[int, Situation]  # By the id of its `Alert`.


def send_pending_alerts(recipient: AlertRecipient, *, now: datetime) -> None:
    """Send one digest, at least once: a process that dies between sending and recording sends it again."""
    if (recipient.retry_at or now) > now or _is_quiet(recipient, _QUIET_BEFORE_A_NEW_WAIT, now):
        return
    with translation.override(recipient.locale):
        if not (pending := _find_pending(recipient, now)):
            return
        has_new_wait = any(situation.topic == Topic.TRIAGE for situation in pending.values())
        if not has_new_wait and _is_quiet(recipient, _QUIET_BEFORE_THE_REST, now):
            return
        digest = write_digest(_digest_id(pending), list(pending.values()), now=now)
    try:
        send_digest(recipient, digest)
    except NotSent as failure:
        record_failure(recipient, failure, now=now)
        return
    with write_transaction():
        record_success(recipient, now=now)
        for alerts in _in_batches([pk for pk, situation in pending.items() if not situation.is_over]):
            alerts.update(is_told=True)
        _delete_alerts([pk for pk, situation in pending.items() if situation.is_over])


def _is_quiet(recipient: AlertRecipient, by_default: timedelta, now: datetime) -> bool:
    period = timedelta(minutes=recipient.quiet_minutes) if recipient.quiet_minutes else by_default
    return recipient.sent_at is not None and not _has_passed(period, recipient.sent_at, now)


def _has_passed(wait: timedelta, since: datetime, now: datetime) -> bool:
    return now - since >= wait or is_in_the_future(since, now=now)


def _find_pending(recipient: AlertRecipient, now: datetime) -> Pending:
    current = {(str(each.topic), each.key): each for each in find_situations(recipient, now=now)}
    alerts = _record_alerts(recipient, list(current), now)
    pending = {}
    for identity, situation in current.items():
        alert = alerts.pop(identity, None)
        is_due = alert and _has_passed(situation.must_last, alert.noticed_at, now) and not situation.is_deferred
        if alert and is_due and not alert.is_told:
            pending[alert.pk] = situation
    for past in alerts.values():
        if past.is_told and past.topic in recipient.topics and (recovery := find_recovery(past)):
            pending[past.pk] = recovery
    _delete_alerts([past.pk for past in alerts.values() if past.pk not in pending])
    return pending


def _record_alerts(
    recipient: AlertRecipient, identities: list[tuple[str, str]], now: datetime
) -> dict[tuple[str, str], Alert]:
    """The recipient's alerts, with one added for each situation that is new."""
    alerts = {(alert.topic, alert.key): alert for alert in recipient.alerts.all()}
    if unseen := [identity for identity in identities if identity not in alerts]:
        with write_transaction():
            if AlertRecipient.objects.select_for_update(no_key=True).filter(pk=recipient.pk).first():
                rows = [Alert(recipient=recipient, topic=topic, key=key, noticed_at=now) for topic, key in unseen]
                Alert.objects.bulk_create(rows, batch_size=_ROWS_AT_ONCE, ignore_conflicts=True)
        alerts = {(alert.topic, alert.key): alert for alert in recipient.alerts.all()}
    return alerts


def _digest_id(pending: Pending) -> str:
    """An id that a retry keeps. It changes with the content, or the receiver would drop the new digest."""
    content = repr(sorted((pk, situation.key, situation.is_over) for pk, situation in pending.items()))
    return str(uuid.UUID(lasting_digest("roteiro.alerts", content)[:32], version=4))


def _delete_alerts(ids: list[int]) -> None:
    for alerts in _in_batches(ids):
        with write_transaction():
            alerts.delete()


def _in_batches(ids: list[int]) -> Iterator[QuerySet[Alert]]:
    for start in range(0, len(ids), _ROWS_AT_ONCE):
        yield Alert.objects.filter(pk__in=ids[start : start + _ROWS_AT_ONCE])
