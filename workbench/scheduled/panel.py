"""What a conversation's page shows of its scheduled messages and its reply window."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from conversations.models import Conversation


def panel_context(conversation: Conversation, *, now: datetime) -> dict[str, Any]:
    scheduled = list(conversation.scheduled_messages.open().select_related("created_by"))
    return {
        "scheduled": scheduled,
        "stuck": next((one for one in scheduled if one.reason), None),
        "has_templates": conversation.inbox.channel_type.list_templates is not None,
        "window_warning": window_warning(conversation, now),
    }


def window_warning(conversation: Conversation, now: datetime) -> str:
    channel = conversation.inbox.channel_type
    if not channel.is_window_closed(conversation, now):
        return ""
    return channel.explain_closed_window(conversation) or _(
        "The customer has not written in the last 24 hours, so only an approved template will arrive."
    )
