"""The chat page. Its visitors poll for what the outbox has marked as sent, so sending has nothing more to do."""

from typing import TYPE_CHECKING

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.channels.base import Channel, Outgoing
from plumbing.diagnostics.checks import Check, Level
from plumbing.diagnostics.public_address import Reach, check_own_page, reach_of

if TYPE_CHECKING:
    from conversations.models import Inbox, Message


def prepare(inbox: "Inbox", message: "Message") -> list[str]:
    return [message.text]


def send(inbox: "Inbox", outgoing: Outgoing) -> str:
    return ""


def check(inbox: "Inbox") -> list[Check]:
    messages_path = reverse("webchat:messages", args=[inbox.slug])
    checks = [check_own_page(reverse("webchat:page", args=[inbox.slug]), expected=messages_path.encode())]
    if reach_of(settings.PUBLIC_URL) != Reach.INTERNET:
        text = gettext("Customers cannot open that address from the internet. Set ROTEIRO_PUBLIC_URL to a public one.")
        checks.append(Check(Level.WARNING, text))
    elif not settings.PUBLIC_URL.startswith("https://"):
        text = gettext("The chat has no HTTPS, so browsers will block it on a site that has. Put it behind HTTPS.")
        checks.append(Check(Level.WARNING, text))
    if inbox.allowed_origins:
        text = gettext("Only these sites may show the chat. An address with www and one without count as two.")
        checks.append(Check(Level.OK, text, "\n".join(inbox.allowed_origins)))
    return checks


CHANNEL = Channel(title=_("Web chat"), prepare=prepare, send=send, check=check, debounce_seconds=1, max_wait_seconds=5)
