"""Applies the messages, echoes and statuses of a batch to the inboxes whose numbers they are for."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from django.utils import translation
from pydantic import ValidationError

from connectors.whatsapp_cloud.contents import Content, read_content
from connectors.whatsapp_cloud.errors import classify_error
from connectors.whatsapp_cloud.payloads import (
    Batch,
    Contact,
    Edit,
    Error,
    IdChange,
    Message,
    Reaction,
    Revoke,
    Status,
    Update,
    Value,
)
from connectors.whatsapp_cloud.settings import PHONE_NUMBER_ID, inboxes_of_same_app
from conversations.alarms import report_bug
from conversations.channels.base import Incoming
from conversations.contact_ids import find_contact_id, resolve_contact_id
from conversations.engine.delivery import confirm_delivery, find_delivery, report_failure
from conversations.engine.edits import delete_message, edit_message
from conversations.engine.intake import accept_direct_message, accept_message
from conversations.models import Inbox
from plumbing.database import is_outage

logger = logging.getLogger(__name__)

_FIELDS = ("messages", "smb_message_echoes")  # Not `history`, which must never be answered.
_RECEIVED = ("delivered", "read", "played")
_UNEXPLAINED = {"code": -1, "title": "WhatsApp gave no reason."}


class _Chat(NamedTuple):
    ids: list[str]  # The customer's number and user id. Either may be empty.
    name: str = ""
    is_from_phone: bool = False


def group_by_number(batch: Batch) -> dict[str, list[Value]]:
    values = defaultdict(list)
    for change in (change for entry in batch.entry for change in entry.changes):
        if change.field in _FIELDS and change.value.metadata:
            values[change.value.metadata.phone_number_id].append(change.value)
    return values


def find_owners(inbox: Inbox, numbers: Mapping[str, object]) -> dict[str, Inbox]:
    """By phone number ID. An app has one webhook for all its numbers, and its signature counts for no other app's."""
    owners = {PHONE_NUMBER_ID.read(inbox): inbox}
    if numbers.keys() - owners.keys():
        owners = {PHONE_NUMBER_ID.read(other): other for other in inboxes_of_same_app(inbox)} | owners
    return {number: owner for number, owner in owners.items() if number in numbers}


def apply_updates(inbox: Inbox, values: Sequence[Value], *, now: datetime) -> bool:
    """Applies them in the order written. False if one met a bug, which does not stop the others."""
    is_complete = True
    for _update, apply in sorted(_updates(inbox, values, now), key=lambda pair: pair[0].sent_at or now):
        try:
            apply()
        except ValidationError as error:
            logger.warning("Dropped a malformed item from WhatsApp", extra={"fields": {"at": error.title}})
        except Exception as error:
            if is_outage(error):
                raise
            logger.exception("An update from WhatsApp could not be stored")
            report_bug("whatsapp_cloud", error, now=now)
            is_complete = False
    return is_complete


def _updates(inbox: Inbox, values: Sequence[Value], now: datetime) -> Iterator[tuple[Update, Callable[[], None]]]:
    for value in values:
        contacts = {one: contact for contact in value.contacts for one in (contact.wa_id, contact.user_id) if one}
        for message in value.messages:
            contact = contacts.get(message.from_user_id) or contacts.get(message.sender) or Contact()
            chat = _Chat([message.sender or contact.wa_id, message.from_user_id or contact.user_id], contact.name)
            yield message, partial(_apply_message, inbox, message, chat, now)
        for echo in value.message_echoes:
            yield echo, partial(_apply_message, inbox, echo, _Chat([echo.to, echo.to_user_id], is_from_phone=True), now)
        for status in value.statuses:
            yield status, partial(_apply_status, inbox, status, now)


def _apply_message(inbox: Inbox, message: Message, chat: _Chat, now: datetime) -> None:
    if message.type == "system":
        _record_new_ids(inbox, message, chat.ids, now)
    elif message.group_id or message.type == "request_welcome" or not any(chat.ids):
        return
    elif message.type == "revoke":
        if customer := _find_customer(inbox, chat.ids):
            delete_message(inbox, customer, Revoke.model_validate(message.content).original_message_id, now=now)
    elif message.type == "edit":
        edit = Edit.model_validate(message.content)
        kind = str(edit.message.get("type"))
        incoming = _to_incoming(message, chat, read_content(kind, edit.message.get(kind)))
        incoming = replace(incoming, id=edit.original_message_id, edited_at=message.sent_at)
        edit_message(inbox, _addressed(inbox, incoming, chat, now), now=now)
    elif message.type == "reaction":  # It joins the history, and is not answered.
        reaction = Reaction.model_validate(message.content)
        if reaction.emoji and not chat.is_from_phone and _find_customer(inbox, chat.ids):
            incoming = _to_incoming(message, chat, Content(reaction.emoji))
            incoming = replace(incoming, reply_to_id=reaction.message_id, is_automatic=True)
            accept_direct_message(inbox, chat.ids, incoming, now=now)
    else:
        incoming = _to_incoming(message, chat, read_content(message.type, message.content))
        if chat.is_from_phone:
            accept_message(inbox, _addressed(inbox, incoming, chat, now), now=now)
        else:
            accept_direct_message(inbox, chat.ids, incoming, now=now)


def _addressed(inbox: Inbox, incoming: Incoming, chat: _Chat, now: datetime) -> Incoming:
    customer = resolve_contact_id(inbox, chat.ids, now=now, sent_at=incoming.sent_at)
    sender = (incoming.sender_id or PHONE_NUMBER_ID.read(inbox)) if chat.is_from_phone else customer
    return replace(incoming, conversation_id=customer, sender_id=sender)


def _to_incoming(message: Message, chat: _Chat, content: Content) -> Incoming:
    """With the sender as received, and no conversation yet."""
    advertisement = message.referral
    return Incoming(
        id=message.id,
        conversation_id="",
        sender_id=message.sender,
        sender_name=chat.name,
        role="staff" if chat.is_from_phone else "customer",
        is_from_phone=chat.is_from_phone,
        text=content.text,
        attachments=content.attachments,
        reply_to_id=message.context.id if message.context else "",
        quoted_text=f"{advertisement.headline}\n{advertisement.body}".strip() if advertisement else "",
        sent_at=message.sent_at,
    )


def _record_new_ids(inbox: Inbox, message: Message, ids: list[str], now: datetime) -> None:
    change = IdChange.model_validate(message.content)
    old, new = [*ids, change.previous_user_id], [change.wa_id, change.user_id]
    if any(new) and _find_customer(inbox, old):
        changed_at = min(message.sent_at or now, now)
        # The old ids are dated before the new, so that replies go to the new ones.
        resolve_contact_id(inbox, [*old, *new], now=now, sent_at=changed_at - timedelta(seconds=2))
        resolve_contact_id(inbox, new, now=now, sent_at=changed_at)


def _find_customer(inbox: Inbox, ids: list[str]) -> str | None:
    return next(filter(None, (find_contact_id(inbox, one) for one in ids if one)), None)


def _apply_status(inbox: Inbox, status: Status, now: datetime) -> None:
    if (delivery := find_delivery(inbox, external_id=status.id, uid=status.biz_opaque_callback_data)) is None:
        return
    if status.status == "failed":
        with translation.override(inbox.locale):
            error = classify_error(status.errors[0] if status.errors else Error.model_validate(_UNEXPLAINED))
        report_failure(delivery, error, now=now, external_id=status.id)
    elif status.status in ("sent", *_RECEIVED):
        confirm_delivery(delivery, status.id, now=now, was_received=status.status in _RECEIVED)
