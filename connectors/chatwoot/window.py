"""The reply window: how long a business may answer. Chatwoot takes a later message, and then fails to send it."""

from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from connectors.chatwoot.payloads import Event
from conversations.channels.base import NEVER_CLOSES
from conversations.models import Conversation
from conversations.models.chatwoot import ChatwootConversation

_WHATSAPP = ("Whatsapp", "TwilioWhatsapp")
_WHATSAPP_WINDOW = timedelta(hours=24)


def record_reply_window(remote: ChatwootConversation, event: Event, now: datetime, *, customer_wrote: bool) -> None:
    if not event.can_reply:
        remote.window_closes_at = min(now, remote.window_closes_at or now)
    elif remote.medium not in _WHATSAPP:  # Other windows depend on Chatwoot's settings, so only its word counts.
        remote.window_closes_at = None
    elif customer_wrote:  # No webhook comes when it closes.
        remote.window_closes_at = now + _WHATSAPP_WINDOW


def window_closes_at(conversation: Conversation) -> datetime:
    known = ChatwootConversation.objects.filter(conversation=conversation).values_list("window_closes_at", flat=True)
    return known.first() or NEVER_CLOSES


def explain_closed_window(conversation: Conversation) -> str:
    if ChatwootConversation.objects.filter(conversation=conversation, medium__in=_WHATSAPP).exists():
        return _(
            "WhatsApp's 24-hour window has closed, so a reply from here will not arrive. "
            "Send an approved template from Chatwoot, or wait for the customer to write."
        )
    return _("This channel's time for replying has run out. A reply will not arrive until the customer writes again.")
