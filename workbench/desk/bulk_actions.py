"""Bulk actions on the conversations that are ticked in the queue."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from conversations import labels
from conversations.engine import ownership
from conversations.engine.lock import locked
from conversations.models import Conversation, ConversationLabel
from plumbing.access import display_name
from plumbing.admin.filters import as_id
from workbench.desk.colleagues import Colleague, colleagues_of
from workbench.desk.queue import conversations_of
from workbench.desk.staff_actions import EVENT_WAS_WAITING, has_customer_written

MOST_AT_ONCE = 200

Step = Callable[[Conversation], None]


class Skipped(Exception):
    """Says why one conversation was left as it was."""


@dataclass(frozen=True)
class Tick:
    """How the conversation stood when it was ticked, so that no colleague or customer is overruled unseen."""

    assignee_id: int | None
    last_message_id: int


def tick_value(conversation: Conversation, last_message_id: int | None) -> str:
    return f"{conversation.pk}:{conversation.assignee_id or ''}:{last_message_id or ''}"


def run_bulk_action(request: Any) -> None:
    try:
        ticks = _ticked(request)
        step, done_words = _chosen_step(request)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return

    ids = list(conversations_of(request.user).filter(pk__in=ticks).order_by("pk").values_list("pk", flat=True))
    skipped = Counter({_("It no longer exists, or its inbox is not yours."): len(ticks) - len(ids)})
    for pk in ids:
        try:
            with locked(pk, now=timezone.now()) as conversation:
                if request.POST["do"] not in ("label", "unlabel"):
                    _check_holder(conversation, ticks[pk].assignee_id, request.user)
                if request.POST["do"] == "resolve" and has_customer_written(conversation, ticks[pk].last_message_id):
                    raise Skipped(_("The customer has just written again. Read that before you resolve."))
                step(conversation)
        except Skipped as reason:
            skipped[str(reason)] += 1
        except Conversation.DoesNotExist:
            skipped[_("It no longer exists, or its inbox is not yours.")] += 1

    if done := len(ticks) - skipped.total():
        count = ngettext("%(count)d conversation", "%(count)d conversations", done) % {"count": done}
        messages.success(request, f"{done_words}: {count}.")
    for why, number in (+skipped).items():
        left = ngettext("%(count)d was left as it was.", "%(count)d were left as they were.", number)
        messages.warning(request, f"{left % {'count': number}} {why}")


def _ticked(request: Any) -> dict[int, Tick]:
    values = (map(as_id, f"{value}::".split(":")[:3]) for value in request.POST.getlist("ticked"))
    ticks = {pk: Tick(assignee_id, last_id or 0) for pk, assignee_id, last_id in values if pk}
    if not ticks:
        raise ValidationError(_("Tick at least one conversation first."))
    if len(ticks) > MOST_AT_ONCE:
        raise ValidationError(_("Tick at most %(limit)d conversations at a time.") % {"limit": MOST_AT_ONCE})
    return ticks


def _chosen_step(request: Any) -> tuple[Step, str]:
    """What to do to each conversation, and the words that say it was done."""
    match request.POST.get("do"):
        case "label":
            typed = labels.clean_name(request.POST.get("label", ""))
            return partial(_label, name=labels.name_for_title(typed)), _("Label “%(name)s” added") % {"name": typed}
        case "unlabel":
            typed = labels.clean_name(request.POST.get("label", ""))
            return partial(_unlabel, name=labels.name_for_title(typed)), _("Label “%(name)s” removed") % {"name": typed}
        case "assign":
            wanted = as_id(request.POST.get("to"))
            if not (person := next((person for person in colleagues_of(request) if person.pk == wanted), None)):
                raise ValidationError(_("Choose someone who answers customers."))
            return partial(_assign, to=person), _("Handed to %(name)s") % {"name": person.name}
        case "release":
            return partial(_release, by=request.user), _("Given back to the bot")
        case "resolve":
            return partial(_resolve, request=request), _("Marked as resolved")
    raise ValidationError(_("Choose what to do with the ticked conversations."))


def _check_holder(conversation: Conversation, seen_id: int | None, user: Any) -> None:
    if conversation.assignee and conversation.assignee.pk not in (seen_id, user.pk):
        raise Skipped(_("%(name)s got there first.") % {"name": display_name(conversation.assignee)})


def _label(conversation: Conversation, *, name: str) -> None:
    labels.add_label(conversation, name, source=ConversationLabel.Source.STAFF)


def _unlabel(conversation: Conversation, *, name: str) -> None:
    if not labels.remove_label(conversation, name):
        raise Skipped(_("The label was not there."))


def _assign(conversation: Conversation, *, to: Colleague) -> None:
    if not to.works_in(conversation.inbox_id):
        raise Skipped(_("%(name)s does not work in %(inbox)s.") % {"name": to.name, "inbox": conversation.inbox})
    ownership.assign(conversation.pk, to.user, now=timezone.now())


def _release(conversation: Conversation, *, by: Any) -> None:
    if not conversation.is_with_staff:
        raise Skipped(_("Only a conversation that is with the team can be given back."))
    ownership.release(conversation.pk, now=timezone.now(), by=by)


def _resolve(conversation: Conversation, *, request: Any) -> None:
    if ownership.resolve(conversation.pk, now=timezone.now(), by=request.user):
        messages.info(request, f"{conversation}: {EVENT_WAS_WAITING}")
