"""What follows when someone loses access: their sessions end, and their conversations go back to the queue."""

from contextlib import suppress
from datetime import datetime

from django.contrib import messages
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext, ngettext

from conversations.engine.lock import locked
from conversations.engine.ownership import escalate
from conversations.models import Conversation, TriageReason
from plumbing.access import allowed_inbox_ids, display_name
from plumbing.admin.display import link, list_url
from workbench.push.devices import current_device


def end_sessions(user: User, *, keep: HttpRequest | None = None) -> None:
    """Delete their sessions and devices, but for those of the browser that sent `keep`.

    An inactive user's are only ignored, and would return with their account.
    """
    session_key, device = (keep.session.session_key, current_device(keep)) if keep else (None, None)
    theirs = [row.pk for row in Session.objects.all() if row.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).exclude(pk=session_key).delete()
    user.push_devices.exclude(pk=device.pk if device else 0).delete()


def requeue_conversations(user: User, *, now: datetime) -> int:
    """Requeue those that the person holds and may no longer answer. Returns how many."""
    held = Conversation.objects.filter(state=Conversation.State.HUMAN, assignee=user)
    if user.is_active and user.is_staff and user.has_perm("conversations.change_conversation"):
        allowed = allowed_inbox_ids(user)
        held = held.none() if allowed is None else held.exclude(inbox__in=allowed)
    count = 0
    for pk in list(held.order_by("pk").values_list("pk", flat=True)):
        with suppress(Conversation.DoesNotExist), locked(pk, now=now) as conversation:
            if conversation.assignee_id == user.pk:
                conversation.assignee = None
                escalate(pk, TriageReason.ASSIGNEE_LEFT, now=now)
                count += 1
    return count


def requeue_and_report(request: HttpRequest, user: User) -> None:
    """Requeue, and say so on the page. Read `user` after the change, since Django caches permissions."""
    if count := requeue_conversations(user, now=timezone.now()):
        text = ngettext(
            "%(name)s had %(count)d conversation, which is now waiting for someone else.",
            "%(name)s had %(count)d conversations, which are now waiting for someone else.",
            count,
        ) % {"name": display_name(user), "count": count}
        messages.warning(
            request, format_html("{} {}", text, link(list_url(Conversation), gettext("See who is waiting")))
        )
