"""Hands to staff what was under way at a backup. It was probably finished since, and could answer or book twice."""

from datetime import datetime

from django.db.models import Q
from django.utils import translation
from django.utils.translation import gettext as _

from conversations.engine import outbox
from conversations.engine.lock import locked
from conversations.engine.ownership import escalate
from conversations.models import Conversation, Delivery, Message, TriageReason, Turn


def pass_unfinished_work_to_staff(*, now: datetime) -> int:
    """Returns how many conversations they get."""
    queued = Delivery.objects.filter(status=Delivery.Status.QUEUED)
    queued.exclude(kind=Delivery.Kind.MESSAGE).update(status=Delivery.Status.CANCELLED)
    waiting = Message.objects.filter(status=Message.Status.WAITING)
    unfinished = Conversation.objects.filter(
        Q(pk__in=queued.values("conversation"))
        | Q(pk__in=Turn.objects.filter(status=Turn.Status.OPEN).values("conversation"))
        | Q(pk__in=waiting.values("conversation"), state=Conversation.State.BOT)
    )
    conversation_ids = list(unfinished.values_list("pk", flat=True))
    for conversation_id in conversation_ids:
        _pass_to_staff(conversation_id, now)
    return len(conversation_ids)


def _pass_to_staff(conversation_id: int, now: datetime) -> None:
    with locked(conversation_id, now=now) as conversation, translation.override(conversation.inbox.locale):
        detail = _("Roteiro was restored from a backup. The customer may have been answered already: check first.")
        unsent = list(outbox.queued(conversation).values_list("message_id", flat=True))
        outbox.queued(conversation).update(status=Delivery.Status.FAILED, error=detail)
        outbox.update_message_statuses(unsent)
        reason = TriageReason.DELIVERY_UNSURE if unsent else TriageReason.TOO_OLD
        escalate(conversation_id, reason, now=now, detail=detail, notify=False)
        outbox.cancel(outbox.queued(conversation).filter(kind=Delivery.Kind.MESSAGE))  # "Our team is away".
