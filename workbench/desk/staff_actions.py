"""The buttons on a conversation's page."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations import labels
from conversations.channels.parts import Part
from conversations.engine import approval, ownership
from conversations.engine.delivery import retry_delivery
from conversations.engine.lock import locked
from conversations.models import Attempt, Conversation, ConversationLabel, Delivery, Inbox, Message
from plumbing.access import display_name
from plumbing.admin.base import PostAction
from plumbing.admin.filters import as_id
from plumbing.text import storable
from workbench.desk.colleagues import colleagues_of
from workbench.desk.uploads import attached_parts, with_caption

EVENT_WAS_WAITING = gettext_lazy("Resolved. A business event was waiting, so the bot is dealing with it now.")


class ActionRefused(Exception):
    """Nothing was done. Its text is the reason, and whatever was typed goes back to its writer."""


def take(request: Any, conversation: Conversation) -> None:
    ownership.take(conversation.pk, now=timezone.now(), by=request.user)
    messages.success(request, _("The conversation is yours. The bot stays quiet until you give it back."))


def pass_to(request: Any, conversation: Conversation) -> None:
    """Assign it to a colleague, or to oneself to take over from one."""
    person = attendants_of(request, conversation).get(id_or_zero(request.POST.get("to")))
    if person is None:
        raise ActionRefused(_("Choose someone who answers customers in this inbox."))
    ownership.assign(conversation.pk, person, now=timezone.now())
    if person == request.user:
        messages.success(request, _("The conversation is yours. The bot stays quiet until you give it back."))
    else:
        messages.success(request, _("The conversation is now with %(name)s.") % {"name": display_name(person)})


def reply(request: Any, conversation: Conversation) -> None:
    try:
        attached = attached_parts(request, conversation)
    except ValidationError as error:
        raise ActionRefused(error.messages[0]) from None
    text, parts = with_caption(_typed_text(request, is_required=not attached), attached)
    now = timezone.now()
    with locked(conversation.pk, now=now) as current:
        if not _is_already_sent(request, current, Message.Role.STAFF, text, parts):
            ownership.check_not_taken(current, request.user)
            ownership.reply_as_staff(current.pk, text, now=now, by=request.user, parts=parts)


def note(request: Any, conversation: Conversation) -> None:
    text, now = _typed_text(request), timezone.now()
    with locked(conversation.pk, now=now) as current:
        if not _is_already_sent(request, current, Message.Role.NOTE, text):
            ownership.add_note(current.pk, text, now=now, by=request.user)


def approve(request: Any, conversation: Conversation) -> None:
    attempt = _chosen_attempt(request, conversation, Attempt.Status.DRAFTED)
    approval.send_reply(attempt, attempt.text_before_parts, now=timezone.now(), by=request.user)


def send_edited(request: Any, conversation: Conversation) -> None:
    attempt = _chosen_attempt(request, conversation, Attempt.Status.DRAFTED, Attempt.Status.HELD)
    text, now = _typed_text(request), timezone.now()
    with locked(conversation.pk, now=now) as current:
        if not _is_already_sent(request, current, *approval.role_and_text(attempt, text)):
            approval.send_reply(attempt, text, now=now, by=request.user)


def mark_wrong(request: Any, conversation: Conversation) -> None:
    attempt = _chosen_attempt(request, conversation, Attempt.Status.HELD)
    approval.mark_block(attempt, is_wrong=True, now=timezone.now(), by=request.user)
    messages.success(request, _("Noted. This helps to adjust the checks. Nothing was sent to the customer."))


def unmark_wrong(request: Any, conversation: Conversation) -> None:
    attempt = _chosen_attempt(request, conversation, Attempt.Status.HELD)
    approval.mark_block(attempt, is_wrong=False, now=timezone.now(), by=request.user)


def release(request: Any, conversation: Conversation) -> None:
    has_work = approval.release_unless_taken(conversation.pk, now=timezone.now(), by=request.user)
    if conversation.mode == Inbox.Mode.PAUSED:
        messages.warning(request, _("The bot is paused in this inbox, so any message will come back to the queue."))
    elif has_work and conversation.mode == Inbox.Mode.DRAFT_ONLY:
        messages.success(request, _("The bot will write a new reply for you to approve."))
    elif has_work:
        messages.success(request, _("The bot has the conversation again, and will answer the customer now."))
    elif conversation.waiting_since:
        text = _("Nobody has replied yet. The bot is back, but will speak only when the customer writes.")
        messages.warning(request, text)
    else:
        messages.success(request, _("The bot has the conversation again."))


def resolve(request: Any, conversation: Conversation) -> None:
    now = timezone.now()
    with locked(conversation.pk, now=now) as current:
        ownership.check_not_taken(current, request.user)
        if (last_seen := id_or_zero(request.POST.get("last_seen"))) and has_customer_written(current, last_seen):
            raise ActionRefused(_("The customer has just written again. Read that before you resolve."))
        has_events = ownership.resolve(current.pk, now=now, by=request.user)
    if has_events:
        messages.info(request, EVENT_WAS_WAITING)
    else:
        messages.success(request, _("Resolved. If the customer writes again, the bot answers."))


def has_customer_written(conversation: Conversation, last_seen_id: int) -> bool:
    """Whether there is a newer customer message, which nobody would answer if it were resolved now."""
    newer = conversation.messages.filter(pk__gt=last_seen_id, role=Message.Role.CUSTOMER)
    return newer.exclude(status__in=Message.WITHDRAWN).exists()


def retry(request: Any, conversation: Conversation) -> None:
    failed = conversation.deliveries.filter(status=Delivery.Status.FAILED)
    if delivery := failed.filter(pk=id_or_zero(request.POST.get("delivery"))).first():
        retry_delivery(delivery, now=timezone.now())
        messages.success(request, _("Sending it again."))
    else:
        messages.info(request, _("That message is no longer waiting to be sent again."))


def add_label(request: Any, conversation: Conversation) -> None:
    try:
        name = labels.name_for_title(request.POST.get("label", ""))
        labels.add_label(conversation, name, source=ConversationLabel.Source.STAFF)
    except ValidationError as error:
        raise ActionRefused(" ".join(error.messages)) from None


def remove_label(request: Any, conversation: Conversation) -> None:
    labels.remove_label(conversation, storable(request.POST.get("label", "")))


def attendants_of(request: Any, conversation: Conversation) -> dict[int, User]:
    """Whoever may answer it, by id."""
    return {person.pk: person.user for person in colleagues_of(request) if person.works_in(conversation.inbox_id)}


def id_or_zero(typed: str | None) -> int:
    """The id that was typed, or zero, which no row has."""
    return as_id(typed) or 0


def _typed_text(request: Any, *, is_required: bool = True) -> str:
    text = storable(request.POST.get("text", "")).replace("\r\n", "\n").strip()
    if is_required and not text:
        raise ActionRefused(_("Write something first."))
    if len(text) > (limit := settings.MAX_MESSAGE_CHARACTERS):
        raise ActionRefused(_("That is too long. The limit is %(limit)d characters.") % {"limit": limit})
    return text


def _unseen(request: Any, conversation: Conversation) -> QuerySet[Message]:
    """The messages that were not yet on the page when the button was pressed."""
    last_seen = id_or_zero(request.POST.get("last_seen"))
    return conversation.messages.filter(pk__gt=last_seen) if last_seen else Message.objects.none()


def _is_already_sent(
    request: Any, conversation: Conversation, role: Message.Role, text: str, parts: Sequence[Part] | None = None
) -> bool:
    """Whether this is a repeat. A phone that lost the response sends again, and the customer must get it once."""
    same_text = _unseen(request, conversation).filter(role=role, user=request.user, text=text)
    return any(parts is None or message.parts == list(parts) for message in same_text)


def _chosen_attempt(request: Any, conversation: Conversation, *statuses: Attempt.Status) -> Attempt:
    attempts = Attempt.objects.filter(turn__conversation=conversation, status__in=statuses).defer("prompt")
    if attempt := attempts.select_related("turn").filter(pk=id_or_zero(request.POST.get("attempt"))).first():
        return attempt
    raise ActionRefused(_("That reply of the bot's is no longer here."))


def explain_refusals(run: Callable[[Any, Conversation], None]) -> Callable[[Any, Conversation], None]:
    @wraps(run)
    def explained(request: Any, conversation: Conversation) -> None:
        try:
            run(request, conversation)
        except ownership.AlreadyTaken as taken:
            reason = _("%(name)s already has this conversation. To work on it yourself, take over first.")
            raise ActionRefused(reason % {"name": display_name(taken.assignee)}) from None
        except approval.FileWithdrawn:
            reason = _(
                "Nothing was sent: a file in this draft has since been replaced or removed. Write your own reply, or "
                "have the bot try again."
            )
            raise ActionRefused(reason) from None
        except approval.NoLongerSendable:
            raise ActionRefused(_("Nothing was sent: someone has already dealt with that reply.")) from None

    return explained


STAFF_ACTIONS = tuple(
    PostAction(run.__name__, explain_refusals(run))
    for run in (
        *(take, pass_to, release, resolve),
        *(reply, note, retry, approve, send_edited, mark_wrong, unmark_wrong),
        *(add_label, remove_label),
    )
)
