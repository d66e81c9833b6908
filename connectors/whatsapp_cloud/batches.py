"""Stores a batch: a small one message by message, and a large one whole, for a job to apply."""

import json
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from connectors.whatsapp_cloud.checks import Refusal
from connectors.whatsapp_cloud.inbound import apply_updates, find_owners, group_by_number
from connectors.whatsapp_cloud.payloads import Batch
from conversations.models import Inbox, StoredWebhook
from conversations.webhook_status import record_acceptance, record_refusal
from plumbing.database import write_transaction
from plumbing.jobs.queue import JobKind, Lease, schedule

BATCH_JOB = "apply_whatsapp_batch"

_MOST_UPDATES_AT_ONCE = 50  # More could keep Meta waiting on a busy server, and it would then send them all again.
_RETRY_AFTER, _RETRIED_FOR = timedelta(hours=1), timedelta(days=7)  # As long as Meta would.


def store_batch(inbox: Inbox, body: Any, *, now: datetime) -> bool:
    """False if a part met a bug. Raises pydantic's `ValidationError` for a body that is no batch."""
    batch = Batch.model_validate(body)
    values = [change.value for entry in batch.entry for change in entry.changes]
    if sum(len(one.messages) + len(one.message_echoes) + len(one.statuses) for one in values) <= _MOST_UPDATES_AT_ONCE:
        return _apply_batch(inbox, batch, now)
    text = json.dumps(body)
    with write_transaction():
        stored = StoredWebhook.objects.create(inbox=inbox, body=text, received_at=now)
        schedule(BATCH_JOB, stored.pk, at=now, owner_id=inbox.pk)
    return True


def _apply_stored_batch(lease: Lease) -> None:
    if (stored := StoredWebhook.objects.select_related("inbox").filter(pk=lease.subject_id).first()) is None:
        return
    now = timezone.now()
    is_complete = _apply_batch(stored.inbox, Batch.model_validate(json.loads(stored.body)), now)
    with write_transaction():
        if is_complete or now - stored.received_at > _RETRIED_FOR:
            stored.delete()
        else:
            schedule(BATCH_JOB, stored.pk, at=now + _RETRY_AFTER, owner_id=stored.inbox_id)


def _apply_batch(inbox: Inbox, batch: Batch, now: datetime) -> bool:
    values = group_by_number(batch)
    owners = find_owners(inbox, values)
    results = [apply_updates(owner, values[number], now=now) for number, owner in owners.items()]
    if values and not owners and not inbox.conversations.exists():  # Its phone number ID is probably mistyped.
        record_refusal(inbox, Refusal.OTHER_NUMBER, now=now)
    else:
        for reached in {inbox, *owners.values()}:
            record_acceptance(reached, now=now)
    return all(results)


BATCH_JOB_KIND = JobKind("agents", _apply_stored_batch, subject=StoredWebhook)
