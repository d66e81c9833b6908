"""The push jobs. Each device has its own, so a push service that hangs holds up no other device."""

from datetime import datetime

from django.utils import timezone

from conversations.alarms import report_bug
from conversations.engine.lock import WAIT_LISTENERS
from conversations.models import Conversation
from plumbing.clock import DEADLINES
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from workbench.models.push import PushDevice
from workbench.push.pending import PUSH_JOB, send_pending_pushes

_WAKE_JOB = "wake_devices"


def register_jobs() -> None:
    JOB_KINDS.register(_WAKE_JOB, JobKind("alerts", _wake_devices, _report))
    JOB_KINDS.register(PUSH_JOB, JobKind("alerts", _push, _report, subject=PushDevice))
    WAIT_LISTENERS.register("push", _schedule_waking)
    DEADLINES.append((PushDevice.objects.all(), "next_push_at"))


def _schedule_waking(conversation: Conversation, now: datetime) -> None:
    """Through a job of the conversation's own, so that its transaction locks no row that other conversations need."""
    if PushDevice.objects.exists():
        schedule(_WAKE_JOB, conversation.pk, at=now)


def _wake_devices(lease: Lease) -> None:
    with write_transaction():
        for device_id in list(PushDevice.objects.values_list("pk", flat=True)):
            schedule(PUSH_JOB, device_id, at=timezone.now(), owner_id=device_id)


def _push(lease: Lease) -> None:
    if device := PushDevice.objects.select_related("user").filter(pk=lease.subject_id).first():
        send_pending_pushes(device, now=timezone.now())


def _report(lease: Lease, error: Exception) -> None:
    report_bug(lease.kind, error, now=timezone.now())
