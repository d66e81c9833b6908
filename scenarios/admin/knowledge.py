from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.admin.base import BaseAdmin
from plumbing.admin.deleting import names
from plumbing.admin.display import badge, link, list_url, readable_field
from plumbing.admin.inbox_choice import InboxChoiceAdmin, InboxChoiceForm
from scenarios.models import Article, KnowledgeBase


@admin.register(KnowledgeBase)
class KnowledgeBaseAdmin(InboxChoiceAdmin):
    introduction = _("A knowledge base is a folder of articles. Each inbox searches only the ones that it is given.")
    form = InboxChoiceForm
    list_display = ["name", "article_count", "used_in"]
    search_fields = ["name"]
    fieldsets = [
        (None, {"fields": ["name", "inboxes"]}),
        (_("Advanced"), {"classes": ["collapse"], "fields": ["slug"]}),
    ]
    change_form_outer_before_template = "admin/scenarios/knowledgebase/articles.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[KnowledgeBase]:
        bases = super().get_queryset(request).annotate(size=Count("articles"))
        return bases.order_by("name").prefetch_related("inboxes")

    def response_post_save_add(self, request: HttpRequest, obj: KnowledgeBase) -> HttpResponse:
        if request.user.has_perm("scenarios.add_article"):
            return HttpResponseRedirect(f"{list_url(Article, 'add')}?knowledge_base={obj.pk}")
        return super().response_post_save_add(request, obj)

    @admin.display(description=_("articles"))
    def article_count(self, base: Any) -> str:
        return link(f"{list_url(Article)}?knowledge_base__id__exact={base.pk}", base.size)

    @admin.display(description=_("Used in"))
    def used_in(self, base: Any) -> str:
        return names(base.inboxes.all()) or badge(_("No inbox"), "warning")


@admin.register(Article)
class ArticleAdmin(BaseAdmin):
    introduction = _("The bot looks up prices, hours and rules here. What you save is used at once.")
    warn_unsaved_form = True
    list_display = ["question", "short_answer", "knowledge_base"]
    list_select_related = ["knowledge_base"]
    list_filter = ["knowledge_base"]
    search_fields = ["question", "answer", "phrasings"]
    ordering = ["-updated_at"]
    fields = ["question", "answer", "phrasings", "knowledge_base"]

    phrasing_list = readable_field(Article, "phrasings")

    @admin.display(description=_("answer"))
    def short_answer(self, article: Article) -> str:
        return Truncator(article.answer).chars(120)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj is None or self.has_change_permission(request, obj):
            return self.fields
        return ["question", "answer", "phrasing_list", "knowledge_base"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name in ("answer", "phrasings"):
            field.widget.attrs["rows"] = 6 if db_field.name == "answer" else 3
        return field

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        bases = KnowledgeBase.objects.all()[:2]
        only_base = {"knowledge_base": bases[0].pk} if len(bases) == 1 else {}
        return only_base | super().get_changeform_initial_data(request)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.user.has_perm("scenarios.add_knowledgebase") and not KnowledgeBase.objects.exists():
            messages.info(request, gettext("Articles are kept in a knowledge base. Give the first one a name."))
            return HttpResponseRedirect(list_url(KnowledgeBase, "add"))
        return super().add_view(request, *args, **kwargs)
