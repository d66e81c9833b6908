from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.admin.queue import LabelFilter, WaitingFilter
from conversations.admin.staff_actions import STAFF_ACTIONS
from conversations.admin.status import tone_of
from conversations.admin.transcript import read_transcript
from conversations.models import Conversation, Label, Message
from plumbing.admin.base import LongListAdmin
from plumbing.admin.deleting import PlainDeletionAdmin
from plumbing.admin.display import badge, elapsed
from plumbing.admin.reach import reachable

_PREVIEW_CHARACTERS = 90


@admin.register(Conversation)
class ConversationAdmin(LongListAdmin, PlainDeletionAdmin):
    deletion_effect = _("All its messages, notes and records of the bot's work will be deleted. The contact is kept.")
    when_empty = _("One appears here as soon as a customer writes. To try it, open a chat from the home page.")
    inbox_paths = ("inbox",)
    list_display = ["who", "state_and_reason", "wait", "label_list", "holder", "latest"]
    list_filter = [WaitingFilter, "state", "inbox", LabelFilter, "triage_reason"]
    search_fields = ["contact__name", "contact__external_id", "external_id", "messages__text"]
    search_help_text = _("Name, number or words")
    post_actions = STAFF_ACTIONS

    def get_queryset(self, request: HttpRequest) -> QuerySet[Conversation]:
        written = Message.objects.filter(conversation=OuterRef("pk"), role=Message.Role.CUSTOMER).order_by("-pk")
        preview = Subquery(written.values(start=Left("text", _PREVIEW_CHARACTERS + 1))[:1])
        rows = super().get_queryset(request).select_related("inbox", "contact", "assignee")
        return rows.prefetch_related("labellings__tag").annotate(preview=preview)

    def get_ordering(self, request: HttpRequest) -> list[str]:
        return ["waiting_since", "pk"] if request.GET.get("waiting") else ["-last_message_at", "-pk"]

    @admin.display(description=_("customer"))
    def who(self, conversation: Any) -> str:
        return format_html(
            '<span class="r-who"><b dir="auto">{}</b> <small>{}</small><span dir="auto">{}</span></span>',
            Truncator(str(conversation)).chars(50),
            conversation.inbox,
            Truncator(conversation.preview or "").chars(_PREVIEW_CHARACTERS),
        )

    @admin.display(description=_("state"))
    def state_and_reason(self, conversation: Conversation) -> str:
        state = badge(conversation.get_state_display(), tone_of(conversation.state))
        return format_html('{} <span class="r-reason">{}</span>', state, conversation.get_triage_reason_display())

    @admin.display(description=_("wait"))
    def wait(self, conversation: Conversation) -> str:
        if conversation.waiting_since is None:
            return ""
        time = {"time": elapsed(conversation.waiting_since)}
        if conversation.is_overdue(timezone.now()):
            return badge(gettext("Overdue: %(time)s") % time, "bad")
        return badge(gettext("Waiting for %(time)s") % time, "info")

    @admin.display(description=_("labels"))
    def label_list(self, conversation: Conversation) -> str:
        return format_html_join(" ", "{}", ([badge(row.tag.name)] for row in conversation.labellings.all()))

    @admin.display(description=_("who has it"))
    def holder(self, conversation: Conversation) -> str:
        user = conversation.assignee
        return format_html("<b>{}</b>", user.get_full_name() or user.get_username()) if user else ""

    @admin.display(description=_("last message"))
    def latest(self, conversation: Conversation) -> str:
        ago = gettext("%(time)s ago") % {"time": elapsed(conversation.last_message_at)}
        return format_html('<span class="r-quiet">{}</span>', ago)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = _("Waiting for a person") if request.GET.get("waiting") else _("Conversations")
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """A chat in place of the form: only the engine may write to a conversation."""
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if request.method not in ("GET", "HEAD"):
            return HttpResponseNotAllowed(["GET", "HEAD"])
        if (conversation := self.get_object(request, object_id)) is None:
            return self._get_obj_does_not_exist_redirect(request, self.opts, object_id)
        wanted = request.GET.get("before", "")
        before = int(wanted) if wanted.isdecimal() and len(wanted) < 19 else None
        context = {
            **self.admin_site.each_context(request),
            "title": str(conversation),
            "opts": self.opts,
            "original": conversation,
            "conversation": conversation,
            "state": self.state_and_reason(conversation),
            "wait": self.wait(conversation),
            "holder": self.holder(conversation),
            "transcript": read_transcript(conversation, before=before),
            "is_latest_page": before is None,
            "known_labels": reachable(request, Label).values_list("name", flat=True)[: LabelFilter.most_listed],
            "may_act": self.may(request, "change"),
            "longest_text": settings.MAX_MESSAGE_CHARACTERS,
        }
        return TemplateResponse(request, "admin/conversations/conversation/chat.html", context)

    def delete_model(self, request: HttpRequest, obj: Conversation) -> None:
        # The row's lock keeps the engine from adding a message while the old ones are collected.
        for row in Conversation.objects.select_for_update().filter(pk=obj.pk):
            row.delete()
