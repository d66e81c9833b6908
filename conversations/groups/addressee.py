"""Detects that a group's message is for the bot. Members often speak to it with no quote and no mention."""

import re
from datetime import timedelta

from conversations.groups.speakers import bot_names
from conversations.models import Inbox, Message, Speaker
from conversations.own_numbers import is_own_number
from scenarios.text.requests import Exchange, accepts_an_offer, answers_the_bot
from scenarios.text.words import words

_STILL_OPEN = timedelta(minutes=5)
_MENTION = re.compile(r"(?<!\w)@(\+?\w+)")
_ADDRESS = re.compile(r"https?://\S+|(?<!\S)[^\s@]+@\S+")


def names_the_bot(inbox: Inbox, text: str) -> bool:
    if any(is_own_number(inbox, mentioned) for mentioned in _MENTION.findall(text)):
        return True
    said = f" {' '.join(words(_ADDRESS.sub(' ', text)))} "
    return any(name and f" {' '.join(name)} " in said for name in bot_names(inbox))


def is_answer_to_the_bot(message: Message, speaker: Speaker) -> bool:
    """Whether their first message since its reply accepts its offer or, if nobody came between, answers it."""
    turn = speaker.turns.order_by("-pk").first()
    if message.reply_to_id or turn is None or turn.finished_at is None:
        return False
    if message.created_at > turn.finished_at + _STILL_OPEN:
        return False
    said = turn.messages.filter(role=Message.Role.AGENT, status__in=[Message.Status.QUEUED, Message.Status.SENT])
    if (reply := said.order_by("-pk").first()) is None:
        return False
    between = message.conversation.messages.filter(pk__gt=reply.pk, pk__lt=message.pk).exclude(role=Message.Role.NOTE)
    if between.filter(sender=speaker.contact_id).exists():
        return False
    inbox = message.conversation.inbox
    fits = accepts_an_offer if between.exists() else answers_the_bot
    return fits(Exchange(reply.text, [message.text]), inbox.language, names=inbox.bot_names)
