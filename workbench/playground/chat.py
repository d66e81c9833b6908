"""The playground's trial conversation with a draft: a direct chat, or a group in which staff play every member."""

import uuid
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User

from conversations.channels.base import Incoming
from conversations.engine.intake import accept_message
from conversations.engine.trials import say_in_trial, start_trial
from conversations.models import Contact, Conversation, Inbox, Message, Speaker, Trial
from plumbing.database import write_transaction
from scenarios.models import Scenario
from scenarios.publishing import freeze_draft


@dataclass(frozen=True)
class GroupMessageOptions:
    """Who sends a message in a group, and to whom."""

    speaker: Speaker | None = None  # With none, somebody new joins.
    new_name: str = ""
    mentions_bot: bool = False
    reply_to: Message | None = None


def _turn_into_group(trial: Conversation) -> None:
    trial.kind = Conversation.Kind.GROUP
    trial.save(update_fields=["kind"])


def _say_in_group(trial: Conversation, text: str, in_group: GroupMessageOptions, *, now: datetime) -> None:
    """Send a message as a member. One who was picked in an earlier chat joins this one under the same name."""
    if in_group.speaker and in_group.speaker.conversation_id == trial.pk:
        sender_id, name = in_group.speaker.contact.external_id, ""
    else:
        sender_id, name = f"trial-{uuid.uuid4()}", in_group.speaker.name if in_group.speaker else in_group.new_name
        Contact.with_trials.create(inbox=trial.inbox, external_id=sender_id, is_trial=True, created_at=now)
    quoted = in_group.reply_to if in_group.reply_to and in_group.reply_to.conversation_id == trial.pk else None
    if quoted:  # No channel has given the bot's replies an id by which they could be quoted.
        trial.messages.filter(pk=quoted.pk).update(external_id=quoted.public_id)
    incoming = Incoming(
        id=uuid.uuid4().hex,
        conversation_id=trial.external_id,
        kind=trial.kind,
        sender_id=sender_id,
        sender_name=name,
        text=text,
        mentions_bot=in_group.mentions_bot,
        reply_to_id=quoted.public_id if quoted else "",
    )
    accept_message(trial.inbox, incoming, now=now)


@dataclass(frozen=True)
class ChatOptions:
    inbox: Inbox
    customer_name: str = ""
    uses_routing: bool = False
    may_change_things: bool = False
    is_group: bool = False


def _options_of(conversation: Conversation) -> ChatOptions:
    trial, contact = conversation.trial, conversation.contact
    name = contact.name if contact else ""
    return ChatOptions(
        conversation.inbox, name, not trial.skips_routing, trial.may_change_things, conversation.is_group
    )


def form_values(conversation: Conversation | None) -> dict[str, Any]:
    return asdict(_options_of(conversation)) if conversation else {}


def send_to_draft(
    scenario: Scenario,
    text: str,
    options: ChatOptions,
    in_group: GroupMessageOptions,
    *,
    after: Conversation | None,
    by: User,
    now: datetime,
) -> Conversation:
    """Send a message to the saved draft. New options, or a chat that went to a person, start a new trial."""
    with write_transaction():
        draft = freeze_draft(scenario, now=now)
        if after and not after.is_with_staff and _options_of(after) == options:
            conversation = after
            Trial.objects.filter(pk=conversation.pk).update(draft=draft)
        else:
            conversation = start_trial(
                options.inbox,
                now=now,
                draft=draft,
                skips_routing=not options.uses_routing,
                may_change_things=options.may_change_things,
                customer_name=options.customer_name,
                by=by,
            )
            if options.is_group:
                _turn_into_group(conversation)
        if options.is_group:
            _say_in_group(conversation, text, in_group, now=now)
        else:
            say_in_trial(conversation, text, now=now)
    return conversation
