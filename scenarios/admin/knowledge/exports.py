from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from plumbing.spreadsheets.writing import CONTENT_TYPES, download
from scenarios.admin.knowledge.access import visible_bases
from scenarios.knowledge.export import article_rows, table_rows
from scenarios.models import Article, Table


def export_articles(request: HttpRequest) -> HttpResponse:
    """One base at a time, since that is what an import takes."""
    _require_view(request, Article)
    bases = visible_bases(request.user)
    if not (wanted := request.GET.get("knowledge_base", "")).isdecimal():
        context = {**admin.site.each_context(request), "title": _("Export articles"), "bases": bases}
        return TemplateResponse(request, "admin/scenarios/article/export.html", context)
    base = get_object_or_404(bases, pk=wanted[:20])
    return download(base.name, article_rows(base), format=_format(request))


def export_table(request: HttpRequest, pk: int) -> HttpResponse:
    _require_view(request, Table)
    table = get_object_or_404(Table, pk=pk, knowledge_base__in=visible_bases(request.user))
    return download(table.name, table_rows(table), format=_format(request))


def _require_view(request: HttpRequest, model: Any) -> None:
    if not admin.site.get_model_admin(model).has_view_permission(request):
        raise PermissionDenied


def _format(request: HttpRequest) -> str:
    if (format := request.GET.get("format", "xlsx")) not in CONTENT_TYPES:
        raise Http404
    return format
