"""Records whether a channel's webhooks are accepted, and words that for the inbox's page.

A connector lists its reasons for refusing as `TextChoices`: the value is the error's code, and the label says what
to change.
"""

from datetime import datetime, timedelta

from django.db.models import QuerySet, TextChoices
from django.http import JsonResponse
from django.utils import formats, timezone, translation
from django.utils.translation import gettext as _

from conversations.models import Inbox, Message, WebhookStatus
from plumbing.api.errors import error_body
from plumbing.database import write_transaction
from plumbing.diagnostics.checks import Check, Level
from plumbing.prepared import first, prepared

_RECORDED_EVERY = timedelta(seconds=10)


def record_acceptance(inbox: Inbox, *, now: datetime) -> None:
    status = read_webhook_status(inbox)
    if status.last_was_refused or not _is_recent(status.accepted_at, now):
        _record(inbox, accepted_at=now)


def record_refusal(inbox: Inbox, refusal: TextChoices, *, now: datetime) -> None:
    """Anyone can cause a refusal, so it raises no alarm, stores none of their text, and seldom writes."""
    latest = read_webhook_status(inbox)
    if latest.refusal != refusal or not _is_recent(latest.refused_at, now):
        _record(inbox, refused_at=now, refusal=refusal)


def refuse_webhook(
    inbox: Inbox, refusal: TextChoices, *, now: datetime, status: int = 401, detail: str = ""
) -> JsonResponse:
    """Records the refusal, and gives the answer to send."""
    record_refusal(inbox, refusal, now=now)
    with translation.override("en"):
        message = f"The webhook is refused. {refusal.label} {detail}".strip()
    return JsonResponse(error_body(refusal.value, message), status=status)


def read_webhook_status(inbox: Inbox) -> WebhookStatus:
    return first(_statuses(inbox.pk)) or WebhookStatus()


def check_arrivals(inbox: Inbox, refusals: type[TextChoices], *, waiting: str) -> list[Check]:
    """From what is stored, with no call. `waiting` says what to do until the first message has come."""
    return [*check_last_webhook(inbox, refusals), check_first_message(inbox, waiting=waiting)]


def check_last_webhook(inbox: Inbox, refusals: type[TextChoices], *, advice: str = "") -> list[Check]:
    status = read_webhook_status(inbox)
    if not status.last_was_refused or status.refusal not in refusals.values:  # The inbox may have changed channel.
        return []
    text = _(
        "The last webhook, on %(time)s, was refused. %(reason)s If you have mended that, send another message: "
        "this notice stays until one is accepted."
    ) % {"time": format_time(status.refused_at, inbox), "reason": refusals(status.refusal).label}
    return [Check(Level.FAILED, f"{text} {advice}".strip())]


def check_first_message(inbox: Inbox, *, waiting: str) -> Check:
    accepted_at = read_webhook_status(inbox).accepted_at
    received = Message.objects.filter(conversation__in=inbox.conversations.all(), role=Message.Role.CUSTOMER)
    if accepted_at is None or not received.exists():
        return Check(Level.WARNING, waiting)
    text = _("Your first message arrived. This inbox was last reached on %(time)s.")
    return Check(Level.OK, text % {"time": format_time(accepted_at, inbox)})


def format_time(moment: datetime | None, inbox: Inbox) -> str:
    return formats.date_format(timezone.localtime(moment, inbox.zone), "SHORT_DATETIME_FORMAT")


def _is_recent(moment: datetime | None, now: datetime) -> bool:
    return moment is not None and moment > now - _RECORDED_EVERY


def _record(inbox: Inbox, **facts: object) -> None:
    with write_transaction():
        WebhookStatus.objects.update_or_create(inbox=inbox, defaults=facts)


@prepared
def _statuses(inbox_id: int) -> QuerySet[WebhookStatus]:
    return WebhookStatus.objects.filter(inbox=inbox_id)
