"""The chat page. Its visitors poll for what the outbox has marked as sent, so sending has nothing more to do."""

from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

from conversations.channels.base import Channel, Outgoing

if TYPE_CHECKING:
    from conversations.models import Inbox


def prepare(inbox: "Inbox", markdown: str) -> list[str]:
    return [markdown]


def send(inbox: "Inbox", outgoing: Outgoing) -> str:
    return ""


CHANNEL = Channel(title=_("Web chat"), prepare=prepare, send=send, debounce_seconds=1, max_wait_seconds=5)
