"""Turns the outbox's messages and signals into calls."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from connectors.chatwoot import evolution
from connectors.chatwoot.client import NotChatwoot, call_api, explain_refusal, post_form
from connectors.chatwoot.files import build_file_form, medium_takes
from connectors.chatwoot.payloads import OUR_ID
from connectors.chatwoot.statuses import STATUS_FOR_SIGNAL, Status, record_status_request
from connectors.chatwoot.text import escape_liquid, label_title
from conversations.channels.base import Outgoing
from conversations.channels.formatting import render, render_parts
from conversations.channels.parts import FilePart
from conversations.channels.splitting import split_text
from conversations.engine.lock import locked
from conversations.models import Conversation, Delivery, Inbox, Message
from conversations.models.chatwoot import ChatwootConversation
from plumbing.http import OutboundError

_TIMEOUT_SECONDS = 15
_UPLOAD_TIMEOUT_SECONDS = 45
_BRIEF_TIMEOUT_SECONDS = 3  # For what a reply should not be kept waiting by.
_LONGEST_STORED = 150_000
# Chatwoot's API takes a longer text, and the channel then refuses it.
_LONGEST_TEXT = {
    "Whatsapp": 4096,
    "Telegram": 4096,
    "FacebookPage": 1000,  # Instagram may come through a Facebook page too.
    "Instagram": 1000,
    "Line": 2000,
    "TwilioWhatsapp": 1600,
    "TwilioSms": 320,
    "Sms": 320,
}
# Why WhatsApp did not deliver a message, in words for staff. Chatwoot passes on only Meta's code and English title.
_FAILURES = {
    "131026": _("WhatsApp could not reach this customer. They may have left WhatsApp, or need to update the app."),
    "131031": _("WhatsApp has blocked the business's account. Tell an administrator."),
    "131042": _("WhatsApp has a problem with the business's payment method. Tell an administrator."),
    "131047": _("The customer had not written for 24 hours. After that, WhatsApp delivers only approved templates."),
    "131048": _("WhatsApp is limiting this number because of spam reports. Tell an administrator."),
}


def prepare(inbox: Inbox, message: Message) -> list[str]:
    medium = _remote(inbox, message.conversation.external_id).values_list("medium", flat=True).first() or ""
    limit = min(inbox.split_at_characters, _LONGEST_TEXT.get(medium, _LONGEST_STORED))
    limit, text = _LONGEST_STORED if medium == "Email" else limit, escape_liquid(message.text)
    if not message.is_literal:
        return split_text(escape_liquid(_rendered(message.text, inbox, medium)), limit)
    if medium == evolution.MEDIUM:
        return [evolution.escape_marks(part) for part in split_text(text, limit)]
    # Another bridge might pass the backslashes of escaped Markdown on to the customer.
    return render_parts(text, "plain" if medium == "Api" else "markdown", limit, is_literal=True)


def _rendered(markdown: str, inbox: Inbox, medium: str) -> str:
    """Chatwoot converts Markdown for every channel but a bridge's, and a second conversion would spoil it."""
    if medium == evolution.MEDIUM and inbox.format != Inbox.Format.PLAIN:
        return evolution.to_evolution_markdown(markdown)
    text_format: Any = inbox.format if medium in ("Api", evolution.MEDIUM) else "markdown"
    return render(markdown, text_format)


def send(inbox: Inbox, outgoing: Outgoing) -> str:
    with translation.override(inbox.locale):  # Staff read the error beside the message.
        if (remote := _remote(inbox, outgoing.conversation_id).first()) is None:
            raise OutboundError(gettext("This conversation did not come from Chatwoot."), is_permanent=True)
        try:
            return _send(inbox, remote, outgoing)
        except OutboundError as error:
            if advice := explain_refusal(error):
                raise OutboundError(f"{advice} {error}", is_permanent=True, status=error.status) from None
            raise


def explain_failure(error: str) -> str:
    return str(_FAILURES.get(error.partition(":")[0], ""))


def _send(inbox: Inbox, remote: ChatwootConversation, outgoing: Outgoing) -> str:
    if isinstance(outgoing.part, FilePart) and medium_takes(remote.medium, outgoing.part):
        return _post_file(inbox, outgoing, outgoing.part)
    if outgoing.type in (Delivery.Kind.MESSAGE, Delivery.Kind.NOTE):
        return _post_text(inbox, outgoing)
    if outgoing.type in STATUS_FOR_SIGNAL:
        _set_status(inbox, remote, outgoing)
    elif outgoing.type == Delivery.Kind.TYPING:
        path = f"{outgoing.conversation_id}/toggle_typing_status"
        call_api(inbox, "POST", path, {"typing_status": "on", "is_private": False}, timeout=_BRIEF_TIMEOUT_SECONDS)
    else:
        _change_label(inbox, outgoing)
    return ""


def _post_text(inbox: Inbox, outgoing: Outgoing) -> str:
    """With a `source_id`, Chatwoot would take the text for one that came from the channel, and not send it."""
    body = {
        "content": escape_liquid(outgoing.text)[:_LONGEST_STORED],
        "message_type": "outgoing",
        "private": outgoing.type == Delivery.Kind.NOTE,
        "content_attributes": _content_attributes(outgoing),
    }
    answer = call_api(inbox, "POST", f"{outgoing.conversation_id}/messages", body, timeout=_TIMEOUT_SECONDS)
    return str(answer.get("id") or "")


def _post_file(inbox: Inbox, outgoing: Outgoing, part: FilePart) -> str:
    form = build_file_form(part, _content_attributes(outgoing))
    answer = post_form(inbox, f"{outgoing.conversation_id}/messages", *form, timeout=_UPLOAD_TIMEOUT_SECONDS)
    return str(answer.get("id") or "")


def _content_attributes(outgoing: Outgoing) -> dict[str, Any]:
    quote = {"in_reply_to": int(outgoing.refers_to)} if outgoing.refers_to.isdecimal() else {}
    return {OUR_ID: outgoing.id, **quote}


def _set_status(inbox: Inbox, remote: ChatwootConversation, outgoing: Outgoing) -> None:
    status, now = STATUS_FOR_SIGNAL[outgoing.type], timezone.now()
    with locked(remote.pk, now=now) as conversation:
        remote.refresh_from_db()
        if _should_skip_status(conversation, remote, status):
            return
        record_status_request(remote, status, now=now)  # Before the call, since its webhook may come before its answer.
        remote.save()
    # Without a status the call flips, so that a repeat would resolve the conversation.
    call_api(inbox, "POST", f"{outgoing.conversation_id}/toggle_status", {"status": status}, timeout=_TIMEOUT_SECONDS)


def _should_skip_status(conversation: Conversation, remote: ChatwootConversation, status: str) -> bool:
    if status == Status.PENDING:  # As after each approved draft. The call could only undo a move not yet heard of.
        return remote.status == Status.PENDING and not remote.asked
    if status == Status.RESOLVED and remote.expected_status == Status.SNOOZED:  # Idleness must not end a reminder.
        latest = conversation.state_changes.last()
        return latest is not None and latest.by_id is None
    return False


def _change_label(inbox: Inbox, outgoing: Outgoing) -> None:
    """The call replaces every label, so nothing is written unless the present ones could be read."""
    if not (title := label_title(outgoing.text)):
        return
    path = f"{outgoing.conversation_id}/labels"
    present = call_api(inbox, "GET", path, timeout=_BRIEF_TIMEOUT_SECONDS).get("payload")
    if not isinstance(present, list):
        raise NotChatwoot
    is_adding = outgoing.type == Delivery.Kind.LABEL
    if is_adding != (title in present):
        labels = [*present, title] if is_adding else [label for label in present if label != title]
        call_api(inbox, "POST", path, {"labels": labels}, timeout=_BRIEF_TIMEOUT_SECONDS)


def _remote(inbox: Inbox, conversation_id: str) -> QuerySet[ChatwootConversation]:
    return ChatwootConversation.objects.filter(conversation__inbox=inbox, conversation__external_id=conversation_id)
