"""Lets the agent save the details that a customer has written about themselves."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from conversations.contact_details.fields import ContactField
from conversations.contact_details.for_agents import find_customer
from conversations.contact_details.kinds import KINDS, NAME, Written, normalize_value
from conversations.contact_details.storage import lock_details, store_detail
from conversations.engine.lock import locked_without_saving, open_attempt
from conversations.models import Contact, ContactDetail, Inbox, Message
from conversations.models.message import in_written_order
from conversations.tools.gateway import ToolContext
from plumbing.phone_numbers import comparable_id
from scenarios.tools.arguments import object_schema
from scenarios.tools.definitions import SAVE_DETAILS, Tool, ToolError, ToolOutput

_MESSAGES_READ = 40
_NOT_WRITTEN = "This customer has not written that. Pass exactly what they wrote, or ask them to write it in full."
_SET_BY_STAFF = "Staff have set this, and only they can change it. Hand off if the customer wants it changed."


def save_contact_details(context: ToolContext, /, **given: str) -> ToolOutput:
    """Saves the good values even if it refuses others."""
    inbox, turn = context.conversation.inbox, context.attempt.turn
    if not given:
        raise ToolError("Give at least one detail.")
    saved, problems = {}, []
    with locked_without_saving(context.conversation.pk) as conversation, translation.override("en"):
        if open_attempt(conversation) != context.attempt:
            raise ToolError("This attempt is over.")
        contact = find_customer(turn, conversation, in_written_order(list(turn.messages.select_related("sender"))))
        if contact is None or contact.is_trial != conversation.is_trial:
            raise ToolError("Nothing was saved: this turn answers no customer.")
        theirs = conversation.messages.filter(sender=contact, role=Message.Role.CUSTOMER)
        messages = list(theirs.exclude(status__in=Message.WITHDRAWN).order_by("-pk")[:_MESSAGES_READ])
        stored = lock_details(contact.pk)
        for field in (field for field in inbox.contact_fields if field["key"] in given):
            key = field["key"]
            try:
                value = normalize_value(field["kind"], given[key], inbox)
                message = _check_value(field, value, stored.get(key), messages, contact, inbox)
            except ValidationError as error:
                problems.append(f"`{key}` was not saved: {' '.join(error.messages)}")
                continue
            if message:
                store_detail(contact.pk, field, value, ContactDetail.Source.CUSTOMER, now=context.now, message=message)
            saved[key] = value
    if problems:
        raise ToolError(" ".join([*problems, *([f"Saved: {', '.join(saved)}."] if saved else [])]))
    return ToolOutput({"saved": saved})


def _check_value(
    field: ContactField,
    value: str,
    stored: ContactDetail | None,
    messages: Sequence[Message],
    contact: Contact,
    inbox: Inbox,
) -> Message | None:
    """The message that gives the value, or None if staff have entered the same. Raises `ValidationError`."""
    if stored and not stored.is_from_customer:
        if stored.value and stored.value == value:
            return None
        if stored.value:
            raise ValidationError(_SET_BY_STAFF)
        messages = [message for message in messages if message.created_at > stored.saved_at]  # Since it was cleared.
    if not (value and messages):
        raise ValidationError(_NOT_WRITTEN)
    if field["kind"] == "phone" and value.removeprefix("+") in map(comparable_id, contact.all_ids):
        return messages[0]  # "Use this number."
    # A surname may come in a message of its own.
    pieces = value.split() if field["kind"] == NAME else [value]
    sources = [_find_message(field["kind"], piece, messages, inbox) for piece in pieces]
    if not all(sources):
        raise ValidationError(_NOT_WRITTEN)
    return sources[0]


def _find_message(kind: str, value: str, messages: Sequence[Message], inbox: Inbox) -> Message | None:
    for message in messages:
        if KINDS[kind].is_in(
            value, Written(message.meant_text, message.written_at.astimezone(inbox.zone).date(), inbox)
        ):
            return message
    return None


TOOL = Tool(
    name=SAVE_DETAILS,
    title=_("Save the customer's details"),
    summary=_("Keeps the details that this inbox asks for, once the customer has written them."),
    description=(
        "Save details that the customer has written about themselves, as soon as they give or correct any. Pass only "
        "those, and never a guess. Write your whole reply to the customer beside this call. Answer their question "
        "first, ask for missing details when it fits the conversation, and do not insist. This books nothing."
    ),
    parameters=object_schema(required=[]),  # `with_details_tool` adds the inbox's fields.
    run=save_contact_details,
    changes_something=True,
    echoes_input=True,
    arguments_are_evidence=False,
    comes_with_inbox=True,
)
