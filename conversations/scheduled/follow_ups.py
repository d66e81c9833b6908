"""Plans a scenario's one follow-up, for a customer who may go quiet in the middle of it."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.translation import gettext as _

from conversations.engine.notices import customer_language
from conversations.models import Conversation, Message, ScheduledMessage, Turn
from conversations.scheduled.reminders import schedule_message
from plumbing.text import locale_of
from scenarios.models import ScenarioVersion
from scenarios.text.goodbyes import is_goodbye

Origin, Status = ScheduledMessage.Origin, ScheduledMessage.Status


def plan_follow_up(
    conversation: Conversation, turn: Turn, version: ScenarioVersion, reply: str, *, now: datetime
) -> None:
    """Call under the conversation's lock, once the turn's reply is queued and the bot keeps the conversation."""
    if not version.follow_up_minutes or conversation.is_group or conversation.is_trial:
        return
    follow_ups = conversation.scheduled_messages.filter(origin=Origin.FOLLOW_UP)
    follow_ups.filter(status=Status.SCHEDULED).delete()
    has_written = turn.messages.filter(role=Message.Role.CUSTOMER).exists()  # Or the turn only told of an event.
    if not has_written or follow_ups.filter(turn__episode=turn.episode).exists():
        return
    if is_goodbye(turn.text, reply, conversation.inbox.language):
        return
    with translation.override(locale_of(customer_language(conversation, turn))):
        text = version.follow_up_text or _("Are you still there? If you would like to go on, just write to me.")
    at = now + timedelta(minutes=version.follow_up_minutes)
    with suppress(ValidationError):  # They asked for none, or have plenty coming.
        schedule_message(conversation.pk, Origin.FOLLOW_UP, at=at, now=now, text=text, turn=turn)


def awaits_follow_up(conversation: Conversation) -> bool:
    return conversation.scheduled_messages.pending().filter(origin=Origin.FOLLOW_UP).exists()
