"""The list of scheduled messages, and the pages that schedule one and send a template."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from conversations.channels.base import MessageTemplate
from conversations.channels.parts import TemplatePart
from conversations.engine import ownership
from conversations.engine.lock import locked, locked_without_saving
from conversations.models import Conversation, Message, ScheduledMessage
from conversations.scheduled.reminders import schedule_message
from conversations.scheduled.templates import BLANK, list_templates
from plumbing.access import display_name, filter_accessible
from plumbing.admin.display import page_url
from plumbing.http import OutboundError
from workbench.access import may_see
from workbench.desk.queue import conversations_of
from workbench.desk.queue_page import tabs_context
from workbench.desk.staff_actions import id_or_zero
from workbench.scheduled.forms import ScheduleForm, TemplateForm

_PAGE_SIZE = 50
_get_or_post = require_http_methods(["GET", "HEAD", "POST"])


@require_safe
def scheduled_list(request: HttpRequest) -> HttpResponse:
    """What could not go comes first, and then what is to come, the soonest first."""
    if not may_see(request, Conversation):
        raise PermissionDenied
    rows = filter_accessible(ScheduledMessage.objects.open(), request.user, ["inbox"])
    rows = rows.select_related("inbox", "conversation__inbox", "conversation__contact", "created_by").order_by(
        "status", "send_at", "pk"
    )
    may_act = request.user.has_perm("conversations.change_conversation")
    context = {
        **admin.site.each_context(request),
        **tabs_context(request, may_act=may_act, is_reminders=True),
        "title": _("Scheduled messages"),
        "page": Paginator(rows, _PAGE_SIZE).get_page(request.GET.get("page")),
        "may_act": may_act,
    }
    return TemplateResponse(request, "admin/scheduled/list.html", context)


@_get_or_post
def schedule(request: Any, pk: int) -> HttpResponse:
    conversation = _get_conversation(request, pk)
    choice = _template_choice(request, conversation)
    form = ScheduleForm(
        _posted(request),
        initial={name: request.GET.get(name) for name in ("day", "time")},  # Typed before a template was chosen.
        conversation=conversation,
        template=choice["template"],
        has_templates=bool(choice["offers"]),
    )
    if not choice["is_lost"] and form.is_valid():
        try:
            _schedule_once(request, conversation, form)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            when = date_format(form.at, "SHORT_DATETIME_FORMAT")
            messages.success(request, _("Scheduled for %(when)s.") % {"when": when})
            if form.lacks_template and not (choice["is_unreachable"] and conversation.inbox.reminder_template):
                warning = _(
                    "It will leave only if the customer writes in the 24 hours before then, since it has no "
                    "template. Otherwise it comes back to the queue."
                )
                messages.warning(request, warning)
            return HttpResponseRedirect(page_url(conversation))
    context = {**choice, "form": form, "title": _("Schedule a message"), "is_scheduling": True}
    return _render(request, conversation, context)


@_get_or_post
def send_template(request: Any, pk: int) -> HttpResponse:
    conversation = _get_conversation(request, pk)
    choice = _template_choice(request, conversation)
    form = TemplateForm(_posted(request), template=choice["template"])
    if form.is_valid() and form.part:
        try:
            _send_once(request, conversation, form.part)
        except ownership.AlreadyTaken as taken:
            reason = _("%(name)s already has this conversation. To work on it yourself, take over first.")
            form.add_error(None, reason % {"name": display_name(taken.assignee)})
        else:
            return HttpResponseRedirect(page_url(conversation))
    last_seen = conversation.messages.values_list("pk", flat=True).last() or 0
    context = {**choice, "form": form, "title": _("Send a template"), "last_seen": last_seen}
    return _render(request, conversation, context)


def _get_conversation(request: HttpRequest, pk: int) -> Conversation:
    if not request.user.has_perm("conversations.change_conversation"):
        raise PermissionDenied
    return get_object_or_404(conversations_of(request.user).select_related("inbox", "contact"), pk=pk)


def _posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


def _template_choice(request: HttpRequest, conversation: Conversation) -> dict[str, Any]:
    """The templates on offer, and the one that the address names. `is_lost` if that one is not among them."""
    templates: list[MessageTemplate] = []
    try:
        templates, is_unreachable = list_templates(conversation.inbox), False
    except OutboundError:
        is_unreachable = True
    wanted = request.GET.get("template", ""), request.GET.get("language", "")
    chosen = next((one for one in templates if (one.name, one.language) == wanted), None)
    return {
        "offers": [(one, BLANK.sub("____", one.text)) for one in templates],
        "template": chosen,
        "is_lost": bool(wanted[0]) and chosen is None,
        "is_unreachable": is_unreachable,
    }


def _render(request: HttpRequest, conversation: Conversation, context: dict[str, Any]) -> HttpResponse:
    frame = {**admin.site.each_context(request), "conversation": conversation}
    return TemplateResponse(request, "admin/scheduled/write.html", frame | context)


def _schedule_once(request: Any, conversation: Conversation, form: ScheduleForm) -> None:
    """A double tap, a second tab or a colleague may ask for the very same, and the customer must get it once."""
    token = str(form.cleaned_data["token"])
    with locked_without_saving(conversation.pk):
        text = form.cleaned_data.get("text", "").replace("\r\n", "\n")
        same_time = conversation.scheduled_messages.pending().filter(send_at=form.at)
        earlier = conversation.inbox.scheduled_messages.filter(external_id=token).first()
        candidates = [*same_time, earlier] if earlier and earlier.is_open else same_time
        if any((one.send_at, one.text, one.template) == (form.at, text, form.part) for one in candidates):
            return
        schedule_message(
            conversation.pk,
            ScheduledMessage.Origin.STAFF,
            at=form.at,
            now=timezone.now(),
            text=text,
            template=form.part,
            external_id="" if earlier else token,  # They went back, and used the same form for another.
            by=request.user,
        )


def _send_once(request: Any, conversation: Conversation, part: TemplatePart) -> None:
    """A phone that lost the response sends again, and the customer must get it once."""
    now = timezone.now()
    with locked(conversation.pk, now=now) as current:
        unseen = current.messages.filter(pk__gt=id_or_zero(request.POST.get("last_seen")), role=Message.Role.STAFF)
        if not any(message.parts == [part] for message in unseen.filter(user=request.user)):
            ownership.check_not_taken(current, request.user)
            ownership.reply_as_staff(current.pk, "", now=now, by=request.user, parts=[part])
