"""What a channel declares, and the messages that pass between it and the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeAlias

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations.channels.parts import Part
from conversations.channels.settings import Setting
from plumbing.diagnostics.checks import Check
from plumbing.signatures import validate_secret

# `Inbox` reads its channel's declaration, so this package cannot import the models or the form.
_Inbox: TypeAlias = Any
_InboxForm: TypeAlias = Any
_Conversation: TypeAlias = Any
_Message: TypeAlias = Any

NEVER_CLOSES = datetime.max.replace(tzinfo=UTC)  # See `Channel.window_closes_at`.

_NEW_ADDRESS_WARNING = _(
    "No message will arrive until you give the new address to the channel, and to any program that uses "
    "this inbox. Tick the box to confirm."
)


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
    is_from_phone: bool = False  # With the role "staff": the business's phone sent it, typed by a person or not.
    sent_at: datetime | None = None  # By the channel's clock.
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
    part: Part | None = None  # One that the channel `carries`, with its texts formatted. `text` is its plain text.


@dataclass(frozen=True)
class MessageTemplate:
    """A message that the channel has approved, and so takes outside the reply window."""

    name: str
    language: str  # The channel's own code, such as "pt_BR".
    text: str  # With each blank as `{{1}}` or `{{first_name}}`.
    parameters: Sequence[str] = ()  # The blanks' names, such as "1" or "first_name", in the order that they are sent.


@dataclass(frozen=True, kw_only=True)
class Channel:
    title: StrOrPromise

    # Sending.
    prepare: Callable[[_Inbox, _Message], list[str]]  # The texts to send, in order: see `formatting.render_parts`.
    send: Callable[[_Inbox, Outgoing], str]  # Returns the channel's id for it, or "". Raises `OutboundError`.
    # Whether `send` takes this part, whose texts are already formatted. If not, it is given the part's plain text.
    carries: Callable[[_Inbox, Part], bool] = lambda inbox, part: False
    signals: frozenset[str] = frozenset()  # The kinds of `Delivery` that it takes besides messages.
    # Whether it knows a repeat by its id. If not, what may have arrived is never sent again unless staff ask.
    drops_repeats: bool = True
    gap_seconds: float = 0  # Between two messages, where quick ones could overtake each other.
    splits_for_pacing: Callable[[_Inbox], bool] = lambda inbox: True  # Where each message is billed, it may not.
    own_url: Callable[[_Inbox], str] = lambda inbox: ""  # Attachments may come from this host even if it is private.
    # For media that need a token: the bytes of an attachment that has a "media_id", given the most bytes and seconds.
    # Raises `AnswerTooLarge`, or another `OutboundError`, which is tried again unless it is permanent.
    download: Callable[[_Inbox, Mapping[str, Any], int, float], bytes] | None = None

    # Writing first, or late. Each is None for a channel that has no such thing.
    # When it starts to refuse all but templates. Gives None if the customer has never opened the window, and
    # `NEVER_CLOSES` for a conversation that has none. Makes no call.
    window_closes_at: Callable[[_Conversation], datetime | None] | None = None
    list_templates: Callable[[_Inbox], list[MessageTemplate]] | None = (
        None  # The approved ones. Raises `OutboundError`.
    )
    normalize_address: Callable[[str], str] | None = None  # A typed number as a contact's id. Raises `ValidationError`.

    # Settings.
    settings: tuple[Setting, ...] = ()  # In the form's order.
    validate: Callable[[_Inbox], dict[str, str]] = lambda inbox: {}  # What else is wrong, by setting.
    clean_form: Callable[[_InboxForm], None] = lambda form: None  # May rewrite `cleaned_data` before validation.
    # Whether `Inbox.secret` is for the channel's own route. If not, it is a Standard Webhooks one, for the API.
    has_own_secret: bool = False
    # For an inbox that leaves these empty.
    debounce_seconds: float = 15
    max_wait_seconds: float = 60
    daily_token_budget: int | None = None

    # The inbox's page. Where a function takes a text, that is the start of Roteiro's public addresses.
    is_preselected: bool = False  # For a new inbox.
    setup_hint: StrOrPromise = ""  # What it takes, in a sentence. With one, the guided set-up offers the channel.
    setup_template: str = ""  # The panel above the form. It gets the inbox as `saved`, and `setup_context`.
    setup_context: Callable[[_Inbox, str], dict[str, Any]] = lambda inbox, site: {}
    # What to show once, by title, in place of the secrets that the form has just made.
    present_new_secret: Callable[[_Inbox, str], Mapping[str, str]] | None = None
    new_address_warning: StrOrPromise = _NEW_ADDRESS_WARNING  # Before its slug is changed.
    chat_path: Callable[[_Inbox], str] = lambda inbox: ""  # A page of ours on which anyone can write to the inbox.

    # Readiness.
    check: Callable[[_Inbox], list[Check]] | None = (
        None  # Calls the far end for "Test connection", unseen by customers.
    )
    check_readiness: Callable[[_Inbox], list[Check]] = lambda inbox: []  # Makes no call. The doctor lists failures.

    # The desk.
    has_readable_sender_ids: bool = True  # Such as phone numbers, which are worth showing to staff.
    explain_closed_window: Callable[[_Conversation], str] = lambda conversation: ""  # In place of the usual words.
    # A delivery's error in words for staff who are not shown the error itself. Empty if there are none.
    explain_failure: Callable[[str], str] = lambda error: ""

    def is_window_closed(self, conversation: _Conversation, now: datetime) -> bool:
        if self.window_closes_at is None:
            return False
        closes_at = self.window_closes_at(conversation)
        return closes_at is None or closes_at <= now

    def find_problems(self, inbox: _Inbox) -> dict[str, str]:
        """What is wrong with the inbox's settings, by setting."""
        problems = {}
        try:
            if inbox.secret and not self.has_own_secret:
                validate_secret(inbox.secret)
        except ValidationError as error:
            problems["secret"] = error.messages[0]
        invalid = {setting.name: problem for setting in self.settings if (problem := setting.find_problem(inbox))}
        return problems | self.validate(inbox) | invalid
