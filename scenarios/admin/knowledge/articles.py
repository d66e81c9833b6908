from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import INPUT_CLASSES

from plumbing.admin.display import badge, readable_field
from scenarios.admin.knowledge import exports, imports
from scenarios.admin.knowledge.undoable import ContentAdmin
from scenarios.knowledge.editing import save_article
from scenarios.models import Article

_DATES_HELP = _(
    "Leave both empty if the answer always holds. Between these dates it replaces any article that has the same "
    "question and no dates."
)


@admin.register(Article)
class ArticleAdmin(ContentAdmin):
    introduction = _("The bot looks up prices, hours and rules here. What you save is used at once.")
    when_empty = _("Add a question that customers often ask, or press “Add knowledge” and send your files.")
    deletion_effect = _("The bot stops using it at once.")
    list_display = ["question", "short_answer", "knowledge_base"]
    change_form_outer_before_template = "admin/scenarios/knowledge/origin_above_form.html"
    search_fields = ["question", "answer", "phrasings"]
    ordering = ["-updated_at"]

    phrasing_list = readable_field(Article, "phrasings")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("import/", view(imports.add_knowledge), {"kind": "articles"}, name="scenarios_article_import"),
            path("export/", view(exports.export_articles), name="scenarios_article_export"),
            *super().get_urls(),
        ]

    @admin.display(description=_("answer"))
    def short_answer(self, article: Article) -> str:
        return format_html("{} {}", _dates_badge(article), Truncator(article.answer).chars(120))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        phrasings = "phrasings" if obj is None or self.has_change_permission(request, obj) else "phrasing_list"
        return [
            (None, {"fields": ["question", "answer", phrasings, "knowledge_base"]}),
            (_("When it holds"), {"fields": [("valid_from", "valid_until")], "description": _DATES_HELP}),
        ]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in ("valid_from", "valid_until"):  # The browser's own picker suits a phone.
            kwargs["widget"] = forms.DateInput({"type": "date", "class": " ".join(INPUT_CLASSES)}, "%Y-%m-%d")
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name in ("answer", "phrasings"):
            field.widget.attrs["rows"] = 6 if db_field.name == "answer" else 3
        return field

    def save_model(self, request: HttpRequest, obj: Article, form: Any, change: bool) -> None:
        obj.answer = obj.answer.replace("\r\n", "\n")
        self.offer_undo(request, save_article(obj, author=request.user, now=timezone.now()))


def _dates_badge(article: Article) -> str:
    period, today = article.period, timezone.localdate()
    if period.last < today:
        return badge(gettext("Expired"), "warning")
    if period.first > today:
        return badge(gettext("from %(first)s") % {"first": date_format(period.first)}, "info")
    return badge(gettext("until %(last)s") % {"last": date_format(period.last)}, "info") if period.valid_until else ""
