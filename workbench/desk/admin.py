from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import PermissionDenied
from django.db.models import Case, Count, OuterRef, Prefetch, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Coalesce, Concat, Left
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from conversations.models import Conversation, ConversationLabel, Message
from plumbing.admin.display import list_url
from plumbing.admin.search import KeySearchAdmin
from plumbing.search.keys import keys_of_search
from plumbing.search.queries import has_keys
from workbench.desk import queue
from workbench.desk.bulk_actions import run_bulk_action
from workbench.desk.chat_page import ChatPage
from workbench.desk.contacts import nameless_contacts
from workbench.desk.queue import FigureFilter
from workbench.desk.queue_export import export_queue
from workbench.desk.queue_page import queue_context
from workbench.desk.search import find_conversations
from workbench.privacy.admin import ConversationErasureAdmin

_CHARACTERS_READ = 2000


def _newest_text(among: QuerySet[Message], *, with_speaker: bool = False) -> Subquery:
    own = among.filter(conversation=OuterRef("pk")).order_by("-pk")
    start = Left("text", _CHARACTERS_READ)
    named = Concat("statement__speaker__label", Value(": "), start, output_field=TextField())
    return Subquery(own.values(start=named if with_speaker else start)[:1])


def _last_words() -> Case:
    """The text to preview. A group that is waiting shows what it asked, and not the talk since."""
    said = Message.objects.filter(role=Message.Role.CUSTOMER).exclude(status__in=Message.WITHDRAWN)
    asked = said.filter(Q(status=Message.Status.WAITING) | Q(turn__isnull=False))
    is_group = Q(kind=Conversation.Kind.GROUP)
    return Case(
        When(is_group & queue.WAITING, then=_newest_text(asked, with_speaker=True)),
        When(is_group, then=_newest_text(said, with_speaker=True)),
        default=_newest_text(said),
        output_field=TextField(),
    )


@admin.register(Conversation)
class ConversationAdmin(ConversationErasureAdmin, ChatPage, KeySearchAdmin):
    when_empty = _("One appears here as soon as a customer writes. To try it, open a chat from the home page.")
    change_list_template = "admin/desk/queue.html"
    inbox_paths = ("inbox",)
    list_filter = [
        FigureFilter,
        queue.WaitingFilter,
        queue.StateFilter,
        queue.ReasonFilter,
        queue.AssigneeFilter,
        queue.LabelFilter,
        queue.InboxFilter,
        queue.ScenarioFilter,
    ]
    search_fields = ["contact__search_keys", "messages__search_keys"]
    search_help_text = _("Name, number or words")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Conversation]:
        labellings = Prefetch("labellings", ConversationLabel.objects.select_related("tag").order_by("pk"))
        rows = super().get_queryset(request).select_related("inbox", "contact", "assignee")
        last_id = Subquery(Message.objects.filter(conversation=OuterRef("pk")).order_by("-pk").values("pk")[:1])
        return rows.prefetch_related(labellings, "contact__details").annotate(
            last_words=_last_words(), last_message_id=last_id
        )

    def get_ordering(self, request: HttpRequest) -> list[str]:
        return ["waiting_since", "pk"] if request.GET.get("waiting") else ["-last_message_at", "-pk"]

    def find(self, rows: QuerySet[Any], search: str) -> tuple[QuerySet[Any], bool]:
        ids, was_cut = find_conversations(rows, search)
        ids |= set(rows.filter(contact__in=nameless_contacts(search)).values_list("pk", flat=True))
        if "-last_message_at" in rows.query.order_by:
            # The same order, but one that no index has: walking that index to an old match would read all history.
            rows = rows.order_by(Coalesce("last_message_at", "created_at").desc(), "-pk")
        found_words = _newest_text(Message.objects.filter(has_keys(keys_of_search(search))))
        return rows.filter(pk__in=ids).annotate(found_words=found_words), was_cut

    def get_urls(self) -> list[URLPattern]:
        views = {
            "bulk": require_POST(self.bulk_view),
            "count": require_safe(self.count_view),
            "export": require_safe(self.export_view),
        }
        return [
            *(
                path(f"{name}/", self.admin_site.admin_view(view), name=f"conversations_conversation_{name}")
                for name, view in views.items()
            ),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = _("Waiting for a person") if request.GET.get("waiting") else _("Conversations")
        response = super().changelist_view(request, {"title": title, **(extra_context or {})})
        if isinstance(response, TemplateResponse) and (context := response.context_data) and "cl" in context:
            context.update(queue_context(request, context["cl"]))
            if "Roteiro-Refresh" in request.headers:
                response.template_name = "admin/desk/queue_refresh.html"
        return response

    def bulk_view(self, request: HttpRequest) -> HttpResponse:
        if not self.may(request, "change"):
            raise PermissionDenied
        run_bulk_action(request)
        wanted = request.POST.get("next", "")
        is_ours = url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
        return HttpResponseRedirect(wanted if is_ours else queue.queue_url())

    def count_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        waiting = queue.conversations_of(request.user).filter(queue.WAITING)
        found = waiting.aggregate(count=Count("pk"), latest=queue.latest_wait(request.user))
        return JsonResponse({"waiting": found["count"], "latest": found["latest"] and found["latest"].timestamp()})

    def export_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        try:
            return export_queue(request, self.get_changelist_instance(request).queryset)
        except IncorrectLookupParameters:
            messages.error(request, _("That filter is not valid, so nothing was downloaded."))
            return HttpResponseRedirect(list_url(Conversation))
