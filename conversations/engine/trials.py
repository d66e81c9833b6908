"""Conversations that staff play, in the playground, in rehearsals and in replays, and those that suggest a reply."""

import uuid
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User

from conversations.channels.base import Incoming
from conversations.channels.unconnected import UNCONNECTED
from conversations.engine.intake import accept_message
from conversations.engine.lock import locked
from conversations.models import Contact, Conversation, Inbox, Message, Trial, Turn
from plumbing.clock import confirmed_time
from plumbing.database import write_transaction
from plumbing.text import storable
from scenarios.models import ScenarioVersion

KEPT_FOR = timedelta(days=7)
_MOST_DELETED_AT_ONCE = 20


def start_trial(
    inbox: Inbox,
    *,
    now: datetime,
    draft: ScenarioVersion | None = None,
    skips_routing: bool = False,
    may_change_things: bool = False,
    article: dict[str, Any] | None = None,
    is_suggestion: bool = False,
    raises_alarms: bool = True,
    customer_name: str = "",
    by: User | None = None,
) -> Conversation:
    """`draft` comes from `freeze_draft`. The id cannot be guessed, so no channel's message can land in a trial."""
    own = {"inbox": inbox, "external_id": f"trial-{uuid.uuid4()}", "is_trial": True, "created_at": now}
    with write_transaction():
        _delete_old_trials(now)
        contact = Contact.with_trials.create(name=storable(customer_name)[:200], **own)
        conversation = Conversation.with_trials.create(contact=contact, state_since=now, last_message_at=now, **own)
        Trial.objects.create(
            conversation=conversation,
            draft=draft,
            skips_routing=skips_routing,
            may_change_things=may_change_things,
            article=article,
            is_suggestion=is_suggestion,
            raises_alarms=raises_alarms and inbox.channel != UNCONNECTED,  # Which has no customer to let down.
            by=by,
        )
    return conversation


def say_in_trial(conversation: Conversation, text: str, *, now: datetime) -> None:
    own_id = conversation.external_id
    incoming = Incoming(id=uuid.uuid4().hex, conversation_id=own_id, sender_id=own_id, text=text)
    accept_message(conversation.inbox, incoming, now=now)


def is_answering(conversation_id: int) -> bool:
    """Whether the bot has more to do about what was said. One query, since a message becomes a turn at any moment."""
    waiting = Message.objects.filter(
        conversation_id=conversation_id, conversation__state=Conversation.State.BOT, status=Message.Status.WAITING
    )
    open_turns = Turn.objects.filter(conversation_id=conversation_id, status=Turn.Status.OPEN)
    return waiting.order_by().values("pk").union(open_turns.order_by().values("pk")).exists()


def delete_trial(conversation_id: int, *, now: datetime) -> None:
    """Delete a direct trial and its contact, even while the bot is answering."""
    with suppress(Conversation.DoesNotExist), locked(conversation_id, now=now) as trial:
        assert trial.is_trial
        contact = trial.contact
        trial.delete()
        if contact:
            contact.delete()


def _delete_old_trials(now: datetime) -> None:
    old = Conversation.with_trials.filter(trial__isnull=False, last_message_at__lt=confirmed_time(now) - KEPT_FOR)
    for conversation in old.select_related("contact")[:_MOST_DELETED_AT_ONCE]:
        Contact.with_trials.filter(is_trial=True, speakers__conversation=conversation).delete()
        if conversation.contact:
            conversation.contact.delete()
        conversation.delete()
