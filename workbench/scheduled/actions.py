"""The buttons on a scheduled message, on its conversation's page and in the list."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Conversation, ScheduledMessage
from conversations.scheduled import reminders, sending
from plumbing.admin.base import PostAction
from workbench.desk.staff_actions import ActionRefused, explain_refusals, id_or_zero


def cancel_scheduled(request: Any, conversation: Conversation) -> None:
    try:
        is_cancelled = reminders.cancel_scheduled(_chosen(request, conversation), now=timezone.now())
    except ScheduledMessage.DoesNotExist:
        raise ActionRefused(_("That message is no longer scheduled.")) from None
    if not is_cancelled:
        raise ActionRefused(_("It is too late to cancel: that message has already been sent."))
    messages.success(request, _("Cancelled. It will not be sent."))


def send_scheduled(request: Any, conversation: Conversation) -> None:
    try:
        sending.send_now(_chosen(request, conversation), now=timezone.now(), by=request.user)
    except ScheduledMessage.DoesNotExist:
        raise ActionRefused(_("That message is no longer scheduled.")) from None
    except ValidationError as error:
        raise ActionRefused(" ".join(error.messages)) from None
    messages.success(request, _("Sending it now."))


def _chosen(request: Any, conversation: Conversation) -> ScheduledMessage:
    return conversation.scheduled_messages.get(pk=id_or_zero(request.POST.get("scheduled")))


SCHEDULED_ACTIONS = tuple(PostAction(run.__name__, explain_refusals(run)) for run in (cancel_scheduled, send_scheduled))
