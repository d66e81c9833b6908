"""What an agent is offered and told of contact details."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from conversations.contact_details.fields import ContactField
from conversations.contact_details.kinds import CPF, KINDS, LONGEST_VALUE, Written
from conversations.models import Contact, ContactDetail, Conversation, Message, Turn
from scenarios.tools.arguments import object_schema, string_schema
from scenarios.tools.definitions import SAVE_DETAILS, TOOLS, Tool


def with_details_tool(tools: Iterable[Tool], fields: Sequence[ContactField]) -> list[Tool]:
    """The tools, with the one that saves these fields if there are any, whatever the scenario lists."""
    others = [tool for tool in tools if tool.name != SAVE_DETAILS]
    if not fields:
        return others
    properties = {
        field["key"]: string_schema(f"{field['title']}. {KINDS[field['kind']].hint}", LONGEST_VALUE) for field in fields
    }
    return [*others, replace(TOOLS[SAVE_DETAILS], parameters=object_schema(required=[]) | {"properties": properties})]


def find_customer(turn: Turn, conversation: Conversation, batch: Iterable[Message]) -> Contact | None:
    """The contact whom the turn answers."""
    if conversation.is_group:
        return turn.speaker.contact if turn.speaker else None
    senders = [message.sender for message in batch if message.role == Message.Role.CUSTOMER]
    return senders[-1] if senders else conversation.contact


def read_known_details(contact: Contact, fields: Sequence[ContactField]) -> list[ContactDetail]:
    """Less those from a message that the customer has since edited or deleted."""
    asked = contact.details.filter(key__in=[field["key"] for field in fields])
    return list(asked.exclude(value="").exclude(message__status__in=Message.WITHDRAWN))


def list_withheld_numbers(known: Iterable[ContactDetail], said: Sequence[Written]) -> list[str]:
    """The spellings of each CPF that staff entered and the customer has not written, which no reply may hold.

    The guards already hold a phone, an e-mail or a date that has no source, but take a CPF for none of those.
    """
    entered = [one.value for one in known if one.kind == CPF and not one.is_from_customer]
    withheld = [value for value in entered if not any(KINDS[CPF].is_in(value, written) for written in said)]
    return [spelling for value in withheld for spelling in (value, "".join(filter(str.isdigit, value)))]


def describe_details(
    fields: Sequence[ContactField], known: Iterable[ContactDetail], *, is_group: bool
) -> list[dict[str, Any]]:
    """Everyone in a group reads the reply, so there the agent is given no value."""
    by_key = {detail.key: detail for detail in known}
    return [
        {
            **field,
            "known": (detail := by_key.get(field["key"])) is not None,
            "value": detail.value if detail and not is_group else None,
            "source": detail.source if detail else None,
        }
        for field in fields
    ]
