"""The channel of an inbox that customers cannot reach yet. Trials work in it, as in any other."""

from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.channels.base import Channel, Outgoing
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError

UNCONNECTED = "none"


def _reason() -> str:
    return gettext("This inbox is not connected to a channel yet.")


def send(inbox: Any, outgoing: Outgoing) -> str:
    raise OutboundError(_reason(), is_permanent=True)


CHANNEL = Channel(
    title=_("Not connected yet"),
    prepare=lambda inbox, message: [message.text],
    send=send,
    check=lambda inbox: [Check(Level.WARNING, _reason())],
)
