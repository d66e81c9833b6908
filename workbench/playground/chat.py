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
class Voice:
    """Who says a message, and to whom."""

    speaker: Speaker | None = None  # With none, somebody new joins.
    new_name: str = ""
    mentions_bot: bool = False
    reply_to: Message | None = None


def turn_into_group(trial: Conversation) -> None:
    trial.kind = Conversation.Kind.GROUP
    trial.save(update_fields=["kind"])


def say_in_group(trial: Conversation, text: str, voice: Voice, *, now: datetime) -> None:
    """Someone who was picked in an earlier chat joins this one under the same name."""
    if voice.speaker and voice.speaker.conversation_id == trial.pk:
        sender_id, name = voice.speaker.contact.external_id, ""
    else:
        sender_id, name = f"trial-{uuid.uuid4()}", voice.speaker.name if voice.speaker else voice.new_name
        Contact.with_trials.create(inbox=trial.inbox, external_id=sender_id, is_trial=True, created_at=now)
    quoted = voice.reply_to if voice.reply_to and voice.reply_to.conversation_id == trial.pk else None
    if quoted:  # No channel has given the bot's replies an id by which they could be quoted.
        trial.messages.filter(pk=quoted.pk).update(external_id=quoted.public_id)
    incoming = Incoming(
        id=uuid.uuid4().hex,
        conversation_id=trial.external_id,
        kind=trial.kind,
        sender_id=sender_id,
        sender_name=name,
        text=text,
        mentions_bot=voice.mentions_bot,
        reply_to_id=quoted.public_id if quoted else "",
    )
    accept_message(trial.inbox, incoming, now=now)


@dataclass(frozen=True)
class Setting:
    inbox: Inbox
    customer_name: str = ""
    uses_routing: bool = False
    may_change_things: bool = False
    is_group: bool = False


def setting_of(conversation: Conversation) -> Setting:
    trial, contact = conversation.trial, conversation.contact
    name = contact.name if contact else ""
    return Setting(conversation.inbox, name, not trial.skips_routing, trial.may_change_things, conversation.is_group)


def form_values(conversation: Conversation | None) -> dict[str, Any]:
    return asdict(setting_of(conversation)) if conversation else {}


def play(
    scenario: Scenario,
    text: str,
    setting: Setting,
    voice: Voice,
    *,
    after: Conversation | None,
    by: User,
    now: datetime,
) -> Conversation:
    """Say something to the draft as it is saved now. A new setting, or a chat that went to a person, starts afresh."""
    with write_transaction():
        draft = freeze_draft(scenario, now=now)
        if after and not after.is_with_staff and setting_of(after) == setting:
            conversation = after
            Trial.objects.filter(pk=conversation.pk).update(draft=draft)
        else:
            conversation = start_trial(
                setting.inbox,
                now=now,
                draft=draft,
                skips_routing=not setting.uses_routing,
                may_change_things=setting.may_change_things,
                customer_name=setting.customer_name,
                by=by,
            )
            if setting.is_group:
                turn_into_group(conversation)
        if setting.is_group:
            say_in_group(conversation, text, voice, now=now)
        else:
            say_in_trial(conversation, text, now=now)
    return conversation
