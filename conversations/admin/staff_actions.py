"""The buttons on a conversation's page."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import labels
from conversations.engine import ownership
from conversations.engine.delivery import retry_delivery
from conversations.models import Conversation, ConversationLabel, Delivery
from plumbing.admin.base import PostAction
from plumbing.text import storable


def take(request: Any, conversation: Conversation) -> None:
    try:
        ownership.take(conversation.pk, now=timezone.now(), by=request.user)
    except ownership.AlreadyTaken as taken:
        name = taken.assignee.get_full_name() or taken.assignee.get_username()
        messages.error(request, _("%(name)s already has this conversation.") % {"name": name})
    else:
        messages.success(request, _("The conversation is yours. The bot stays quiet until you give it back."))


def reply(request: Any, conversation: Conversation) -> None:
    if text := _typed_text(request):
        ownership.reply_as_staff(conversation.pk, text, now=timezone.now(), by=request.user)


def note(request: Any, conversation: Conversation) -> None:
    if text := _typed_text(request):
        ownership.add_note(conversation.pk, text, now=timezone.now(), by=request.user)


def release(request: Any, conversation: Conversation) -> None:
    if ownership.release(conversation.pk, now=timezone.now(), by=request.user):
        messages.success(request, _("The bot has the conversation again, and will answer the customer now."))
    elif conversation.waiting_since:
        text = _("Nobody has replied yet. The bot is back, but will speak only when the customer writes.")
        messages.warning(request, text)
    else:
        messages.success(request, _("The bot has the conversation again."))


def resolve(request: Any, conversation: Conversation) -> None:
    ownership.resolve(conversation.pk, now=timezone.now(), by=request.user)
    messages.success(request, _("Resolved. If the customer writes again, the bot answers."))


def retry(request: Any, conversation: Conversation) -> None:
    failed = conversation.deliveries.filter(status=Delivery.Status.FAILED)
    wanted = request.POST.get("delivery")
    if delivery := next((delivery for delivery in failed if str(delivery.pk) == wanted), None):
        retry_delivery(delivery, now=timezone.now())
        messages.success(request, _("Sending it again."))
    else:
        messages.info(request, _("That message is no longer waiting to be sent again."))


def add_label(request: Any, conversation: Conversation) -> None:
    try:
        labels.add_label(conversation, request.POST.get("label", ""), source=ConversationLabel.Source.STAFF)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))


def remove_label(request: Any, conversation: Conversation) -> None:
    labels.remove_label(conversation, storable(request.POST.get("label", "")))


def _typed_text(request: Any) -> str:
    """What was typed, or nothing once the writer has been told what is wrong with it."""
    text = storable(request.POST.get("text", "")).replace("\r\n", "\n").strip()
    if not text:
        messages.error(request, _("Write something first."))
    elif len(text) > (limit := settings.MAX_MESSAGE_CHARACTERS):
        messages.error(request, _("That is too long. The limit is %(limit)d characters.") % {"limit": limit})
        return ""
    return text


STAFF_ACTIONS = tuple(
    PostAction(run.__name__, run) for run in (take, reply, note, release, resolve, retry, add_label, remove_label)
)
