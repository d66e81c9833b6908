"""Applies the webhooks about what Roteiro sent: echoes and statuses. They settle a send that had no clear answer."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db.models import QuerySet

from connectors.evolution import client, jids
from connectors.evolution.content import Body, read_body
from connectors.evolution.inbound import find_conversation_id
from connectors.evolution.outbound import REJECTED
from connectors.evolution.payloads import Event, MessageData, StatusUpdate
from conversations.channels.parts import FilePart, LocationPart
from conversations.contact_ids import find_contact_id, resolve_contact_id
from conversations.engine.delivery import confirm_delivery, find_delivery, report_failure
from conversations.models import Delivery, Inbox
from plumbing.http import OutboundError

_RECEIVED = ("DELIVERY_ACK", "READ", "PLAYED")
_ECHOED_WITHIN = timedelta(minutes=30)  # Evolution tries a webhook for about 20.
_TIMEOUT_SECONDS = 3


class TooEarly(Exception):
    """The webhook may be about a send whose id is not known yet, so Evolution should post it again."""


def apply_echo(inbox: Inbox, event: Event, now: datetime) -> bool:
    """What another program sends through the instance is echoed too, and is ignored."""
    data = MessageData.read(event.data)
    if delivery := find_delivery(inbox, external_id=data.key.id) or _match_unsettled(inbox, data, now):
        confirm_delivery(delivery, data.key.id, now=now)
    return delivery is not None


def apply_status(inbox: Inbox, event: Event, now: datetime) -> bool:
    update = StatusUpdate.read(event.data)
    if not update.from_me or update.status not in ("ERROR", "SERVER_ACK", *_RECEIVED):
        return False
    if (delivery := find_delivery(inbox, external_id=update.key_id) or _identify(inbox, update, now)) is None:
        if update.status == "ERROR" and _awaiting_proof(inbox).exists():
            raise TooEarly
        return False
    if update.status == "ERROR":
        report_failure(delivery, REJECTED, now=now, external_id=update.key_id)
    elif update.status in _RECEIVED:
        _learn_lid(inbox, delivery, jids.to_contact_id(update.remote_jid), now)
        confirm_delivery(delivery, update.key_id, now=now, was_received=True)
    elif not delivery.was_echoed:
        confirm_delivery(delivery, update.key_id, now=now)
    return True


def _identify(inbox: Inbox, update: StatusUpdate, now: datetime) -> Delivery | None:
    """A status has no text. So while some send has ended in doubt, Evolution is asked which message this is."""
    if _awaiting_proof(inbox).exclude(error="").exists():
        with suppress(OutboundError):
            if data := client.fetch_message(inbox, update.key_id, timeout=_TIMEOUT_SECONDS):
                return _match_unsettled(inbox, data, now)
    return None


def _awaiting_proof(inbox: Inbox) -> QuerySet[Delivery]:
    return Delivery.objects.filter(conversation__inbox=inbox, status=Delivery.Status.QUEUED, may_have_arrived=True)


def _match_unsettled(inbox: Inbox, data: MessageData, now: datetime) -> Delivery | None:
    """The chat's latest send with this content that is under way, or that ended with no clear answer."""
    if not (conversation_id := find_conversation_id(inbox, data.key)):
        return None
    unsettled = Delivery.objects.filter(
        conversation__inbox=inbox,
        conversation__external_id=conversation_id,
        kind=Delivery.Kind.MESSAGE,
        may_have_arrived=True,
        tried_at__gte=now - _ECHOED_WITHIN,
    )
    body = read_body(data.message, data.key.id)
    return next((delivery for delivery in unsettled.order_by("-pk") if _has_content(delivery, body)), None)


def _has_content(delivery: Delivery, body: Body) -> bool:
    part, attachment = delivery.part, next(iter(body.attachments), {})
    if isinstance(part, FilePart):
        return "media_id" in attachment and body.words.split() == part.caption.split()
    if isinstance(part, LocationPart):
        return attachment.get("type") == "location"
    return body.text.split() == delivery.text.split()


def _learn_lid(inbox: Inbox, delivery: Delivery, recipient_id: str, now: datetime) -> None:
    """Evolution 2.3 drops a customer's LID from their messages, yet a reply from the phone may name only that.

    A LID that somebody has already is left to them: a receipt is too little on which to merge two people.
    """
    if delivery.was_received or not jids.is_lid(recipient_id) or find_contact_id(inbox, recipient_id):
        return
    if known_id := jids.to_contact_id(jids.recipient_jid(inbox, delivery.conversation.external_id)):
        resolve_contact_id(inbox, [known_id, recipient_id], now=now)
