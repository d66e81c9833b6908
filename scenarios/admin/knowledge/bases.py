from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from plumbing.admin.display import link, list_url, page_url
from plumbing.admin.inbox_choice import InboxChoiceAdmin, InboxChoiceForm, used_in_column
from scenarios.admin.knowledge import history
from scenarios.admin.knowledge.undoable import AFTER_FIRST_BASE, UndoableAdmin
from scenarios.models import Article, KnowledgeBase, Table


@admin.register(KnowledgeBase)
class KnowledgeBaseAdmin(UndoableAdmin, InboxChoiceAdmin):
    introduction = _(
        "A knowledge base is a folder of articles and tables. Each inbox searches only the ones that it is given."
    )
    deletion_effect = _("Its articles and tables are deleted with it, and the bot stops using them at once.")
    when_empty = _("Add one, then fill it with the answers and prices that the bot should know.")
    inbox_paths = ("inboxes",)
    form = InboxChoiceForm
    search_fields = ["name"]
    fieldsets = [
        (None, {"fields": ["name", "inboxes"]}),
        (_("Advanced"), {"classes": ["collapse"], "fields": ["slug"]}),
    ]
    change_form_outer_before_template = "admin/scenarios/knowledgebase/contents.html"

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("changes/", view(history.recent_changes), name="scenarios_knowledgebase_changes"),
            path("changes/<int:pk>/undo/", view(history.undo), name="scenarios_knowledgebase_undo"),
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
