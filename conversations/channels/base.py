from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django_stubs_ext import StrOrPromise

from plumbing.diagnostics.checks import Check

if TYPE_CHECKING:
    from conversations.models import Inbox, Message


@dataclass(frozen=True, kw_only=True)
class Incoming:
    """A message from a channel. Every id is the channel's own."""

    id: str
    conversation_id: str
    sender_id: str
    sender_name: str = ""
    text: str = ""
    kind: str = "direct"
    role: str = "customer"
    reply_to_id: str = ""
    quoted_text: str = ""
    mentions_bot: bool = False
    attachments: Sequence[Mapping[str, Any]] = ()
    is_automatic: bool = False  # A machine sent it, such as an out-of-office reply.
    edited_at: datetime | None = None  # For an edit, by the channel's clock. One older than the last is dropped.


@dataclass(frozen=True, kw_only=True)
class Outgoing:
    id: str  # The same on every try.
    type: str  # "message", or one of the channel's `signals`.
    conversation_id: str
    author: str = ""
    text: str = ""  # Also a note, a label or an emoji.
    reason: str = ""
    refers_to: str = ""  # The channel's id of the message that this answers or reacts to.


@dataclass(frozen=True, kw_only=True)
class Channel:
    title: StrOrPromise
    # Turns a message into the texts that will be sent, in order: see `formatting.render_parts`.
    prepare: Callable[["Inbox", "Message"], list[str]]
    # Returns the channel's id for what it sent, or "". Raises `OutboundError`.
    send: Callable[["Inbox", Outgoing], str]
    required_fields: tuple[str, ...] = ()
    # What is wrong with the inbox's settings, by field. With None, its secret must be a Standard Webhooks one.
    problems: Callable[["Inbox"], dict[str, str]] | None = None
    signals: frozenset[str] = frozenset()  # The kinds of `Delivery` that it takes besides messages.
    # Whether it knows a repeat by its id. If not, what may have arrived is never sent again unless staff ask.
    drops_repeats: bool = True
    gap_seconds: float = 0  # Between two messages, where quick ones could overtake each other.
    own_url: Callable[["Inbox"], str] = lambda inbox: ""  # Attachments may come from this host even if it is private.
    check: Callable[["Inbox"], list[Check]] | None = None  # For "Test connection". No customer hears of it.
    # A delivery's error in words for staff who are not shown the error itself. Empty if there are none.
    explain_failure: Callable[[str], str] = lambda error: ""
    debounce_seconds: float = 15
    max_wait_seconds: float = 60
