from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.admin.badges import holder, label_list, state_and_reason, wait
from conversations.admin.chat_page import ChatPage
from conversations.admin.figure_filter import FigureFilter
from conversations.admin.queue import LabelFilter, WaitingFilter
from conversations.models import Conversation, Message
from plumbing.admin.base import LongListAdmin
from plumbing.admin.deleting import PlainDeletionAdmin
from plumbing.admin.display import elapsed

_PREVIEW_CHARACTERS = 90


@admin.register(Conversation)
class ConversationAdmin(ChatPage, LongListAdmin, PlainDeletionAdmin):
    deletion_effect = _("All its messages, notes and records of the bot's work will be deleted. The contact is kept.")
    when_empty = _("One appears here as soon as a customer writes. To try it, open a chat from the home page.")
    inbox_paths = ("inbox",)
    list_display = ["who", state_and_reason, wait, label_list, holder, "latest"]
    list_filter = [WaitingFilter, "state", "inbox", LabelFilter, "triage_reason", FigureFilter]
    search_fields = ["contact__name", "contact__external_id", "external_id", "messages__text"]
    search_help_text = _("Name, number or words")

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

    @admin.display(description=_("last message"))
    def latest(self, conversation: Conversation) -> str:
        ago = gettext("%(time)s ago") % {"time": elapsed(conversation.last_message_at)}
        return format_html('<span class="r-quiet">{}</span>', ago)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = _("Waiting for a person") if request.GET.get("waiting") else _("Conversations")
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def delete_model(self, request: HttpRequest, obj: Conversation) -> None:
        # The row's lock keeps the engine from adding a message while the old ones are collected.
        for row in Conversation.objects.select_for_update().filter(pk=obj.pk):
            row.delete()
