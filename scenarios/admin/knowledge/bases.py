"""The admin of knowledge bases, with the list of recent changes and undoing one."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from plumbing.access import allowed_inbox_ids
from plumbing.admin.base import folded
from plumbing.admin.display import link, list_url, page_url
from plumbing.admin.inbox_choice import InboxChoiceAdmin, InboxChoiceForm, used_in_column
from scenarios.admin.knowledge import imports, sources
from scenarios.admin.knowledge.access import changeable_bases, has_permissions_for, may_undo, visible_bases
from scenarios.admin.knowledge.undoable import AFTER_FIRST_BASE, UndoableAdmin, with_undo_button
from scenarios.knowledge.changes import CONTENT_MODELS, undo_change
from scenarios.knowledge.comparison import compare_edits
from scenarios.models import Article, KnowledgeBase, KnowledgeChange, Table

_PER_PAGE = 20
_NAMES_SHOWN = 5


def recent_changes(request: HttpRequest) -> HttpResponse:
    readable = {
        model._meta.model_name
        for model in (*CONTENT_MODELS, KnowledgeBase)
        if admin.site.get_model_admin(model).has_view_permission(request)
    }
    if not readable:
        raise PermissionDenied
    names = dict(visible_bases(request.user).values_list("pk", "name"))
    changeable = set(changeable_bases(request.user).values_list("pk", flat=True))
    page = Paginator(_changes_for(request.user).select_related("author"), _PER_PAGE).get_page(request.GET.get("page"))
    entries = [
        {
            "change": change,
            "base": names.get(change.knowledge_base_id or 0, ""),
            "comparison": compare_edits(change.edits),
            "may_undo": has_permissions_for(request.user, change.edits)
            and (change.knowledge_base_id in changeable or change.knowledge_base_id not in names),
        }
        for change in page
        if readable.issuperset(edit["model"] for edit in change.edits if edit["model"] != "knowledgesource")
    ]
    context = {**admin.site.each_context(request), "title": gettext("Recent changes"), "page": page, "entries": entries}
    return TemplateResponse(request, "admin/scenarios/knowledge/changes.html", context)


@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    change = get_object_or_404(_changes_for(request.user), pk=pk)
    if not may_undo(request.user, change.edits):
        raise PermissionDenied
    undoing, kept = undo_change(change.pk, author=request.user, now=timezone.now())
    if undoing:
        messages.success(request, with_undo_button(request, f"{undoing}.", undoing))
    if kept:
        shown = ", ".join(f"“{Truncator(name).chars(60)}”" for name in kept[:_NAMES_SHOWN])
        warning = gettext("Not undone, because a later change would be lost: %(names)s. Undo the later change first.")
        messages.warning(request, warning % {"names": shown + (", …" if kept[_NAMES_SHOWN:] else "")})
    elif not undoing:
        messages.info(request, gettext("This has already been undone."))
    return HttpResponseRedirect(list_url(KnowledgeBase, "changes"))


def _changes_for(user: Any) -> QuerySet[KnowledgeChange]:
    """A deleted base is in no inbox, so of people with a limit only those who made its changes see them."""
    if allowed_inbox_ids(user) is None:
        return KnowledgeChange.objects.all()
    own_in_deleted = Q(author=user) & ~Q(knowledge_base__in=KnowledgeBase.objects.all())
    return KnowledgeChange.objects.filter(Q(knowledge_base__in=visible_bases(user)) | own_in_deleted)


@admin.register(KnowledgeBase)
class KnowledgeBaseAdmin(UndoableAdmin, InboxChoiceAdmin):
    introduction = _(
        "A knowledge base is a folder of articles and tables. Each inbox searches only the ones that it is given."
    )
    deletion_effect = _("All that is in it is deleted with it, and the bot stops using it at once.")
    when_empty = _("Add one, then fill it with the answers and prices that the bot should know.")
    inbox_paths = ("inboxes",)
    form = InboxChoiceForm
    search_fields = ["name"]
    fieldsets = [
        (None, {"fields": ["name", "inboxes"]}),
        folded(_("Advanced"), ["slug"]),
    ]
    change_form_outer_before_template = "admin/scenarios/knowledgebase/contents.html"

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("import/", view(imports.add_knowledge), name="scenarios_knowledgebase_import"),
            path("import/<int:pk>/", view(imports.import_progress), name="scenarios_knowledgebase_import_progress"),
            path("sources/", view(sources.list_sources), name="scenarios_knowledgebase_sources"),
            path("sources/<int:pk>/", view(sources.change_source), name="scenarios_knowledgebase_change_source"),
            path("changes/", view(recent_changes), name="scenarios_knowledgebase_changes"),
            path("changes/<int:pk>/undo/", view(undo), name="scenarios_knowledgebase_undo"),
            *super().get_urls(),
        ]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return ["name", "article_count", "table_count", used_in_column(request.user, lambda base: base.inboxes.all())]

    def get_queryset(self, request: HttpRequest) -> QuerySet[KnowledgeBase]:
        sizes = {"article_total": Count("articles", distinct=True), "table_total": Count("tables", distinct=True)}
        return super().get_queryset(request).annotate(**sizes).order_by("name").prefetch_related("inboxes")

    def response_post_save_add(self, request: HttpRequest, obj: KnowledgeBase) -> HttpResponse:
        # Its own page offers the ways to fill it.
        return HttpResponseRedirect(request.session.pop(AFTER_FIRST_BASE, None) or page_url(obj))

    @admin.display(description=_("articles"))
    def article_count(self, base: Any) -> str:
        return link(f"{list_url(Article)}?knowledge_base__id__exact={base.pk}", base.article_total)

    @admin.display(description=_("tables"))
    def table_count(self, base: Any) -> str:
        return link(f"{list_url(Table)}?knowledge_base__id__exact={base.pk}", base.table_total)
