"""Reads a customer's "2" as the second of the choices that they were offered."""

import re
from collections.abc import Iterable

from conversations.channels.parts import ChoicesPart
from conversations.models import Message
from plumbing.text import fold

_NUMBER = re.compile(r"\W*(?:(?:a|o|la|el|the|option|opcao|opcion|number|numero|no?)\W*){0,2}([0-9]{1,2})\W*")
_LONGEST_ANSWER = 30
_KEYCAP = str.maketrans("", "", "\ufe0f\u20e3")


def record_chosen_options(batch: Iterable[Message]) -> None:
    for message in batch:
        if option := _find_chosen_option(message):
            message.chosen_option = option
            message.save(update_fields=["chosen_option"])


def _find_chosen_option(message: Message) -> str:
    """The option whose number is all that the message says, or "". Any other message costs no query."""
    if message.role != Message.Role.CUSTOMER or len(message.text) > _LONGEST_ANSWER:
        return ""
    if not (answer := _NUMBER.fullmatch(fold(message.text.translate(_KEYCAP)))):
        return ""
    offer, number = message.reply_to or _find_last_reply(message), int(answer[1])
    options = next((part.options for part in offer.parts if isinstance(part, ChoicesPart)), ()) if offer else ()
    # Among "2 nights" and "3 nights" it could mean either, so the agent is left to judge or ask.
    holding_it = [option for option in options if number in map(int, re.findall("[0-9]+", option))]
    if not 1 <= number <= len(options) or (holding_it and options[number - 1] not in holding_it):
        return ""
    return options[number - 1]


def _find_last_reply(message: Message) -> Message | None:
    """Once the business has said something else, a number may answer that."""
    return Message.objects.filter(
        conversation=message.conversation_id,
        pk__lt=message.pk,
        role__in=[Message.Role.AGENT, Message.Role.STAFF],
        status__in=[Message.Status.RECEIVED, Message.Status.QUEUED, Message.Status.SENT],
    ).last()
