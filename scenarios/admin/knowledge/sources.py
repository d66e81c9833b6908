"""The list of sources, where staff see what came from each, and refresh or remove it."""

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from plumbing.admin.display import list_url
from scenarios.admin.knowledge.access import changeable_bases, may_import, visible_bases
from scenarios.admin.knowledge.undoable import with_undo_button
from scenarios.knowledge.editing import delete_knowledge, set_keep_in_step
from scenarios.knowledge.importing.pending import start_import
from scenarios.models import Article, KnowledgeBase, KnowledgeSource, Table

_PER_PAGE = 20
_TO_REMOVE = ("scenarios.delete_article", "scenarios.delete_table")


def list_sources(request: HttpRequest) -> HttpResponse:
    if not all(admin.site.get_model_admin(model).has_view_permission(request) for model in (Article, Table)):
        if may_import(request.user):
            return HttpResponseRedirect(list_url(KnowledgeBase, "import"))
        raise PermissionDenied
    bases = visible_bases(request.user)
    if (chosen := request.GET.get("knowledge_base", "")[:18]).isdecimal():
        bases = bases.filter(pk=chosen)
    sources = KnowledgeSource.objects.in_use().filter(knowledge_base__in=bases).select_related("knowledge_base")
    pieces = (
        Prefetch("article_set", Article.objects.filter(knowledge_base__in=bases).only("source", "question")),
        Prefetch("table_set", Table.objects.filter(knowledge_base__in=bases).only("source", "name")),
    )
    sources = sources.defer("pieces").prefetch_related(*pieces).order_by("-checked_at", "-pk")
    context = {
        **admin.site.each_context(request),
        "title": _("Files and sites"),
        "page": Paginator(sources, _PER_PAGE).get_page(request.GET.get("page")),
        "changeable": set(changeable_bases(request.user).values_list("pk", flat=True)),
        "may_import": may_import(request.user),
        "may_remove": request.user.has_perms(_TO_REMOVE),
    }
    return TemplateResponse(request, "admin/scenarios/knowledge/sources.html", context)


@require_POST
def change_source(request: HttpRequest, pk: int) -> HttpResponse:
    action, user, now = request.POST.get("action"), request.user, timezone.now()
    if not may_import(user) or (action == "remove" and not user.has_perms(_TO_REMOVE)):
        raise PermissionDenied
    source = get_object_or_404(KnowledgeSource.objects.filter(knowledge_base__in=changeable_bases(user)), pk=pk)
    change = None
    if action == "refresh" and source.url:
        choices = {"replaces": str(source.pk)}
        pending = start_import(source.knowledge_base, url=source.url, choices=choices, author=user, now=now)
        return HttpResponseRedirect(f"{list_url(KnowledgeBase, 'import')}?batch={pending.batch}")
    if action == "remove":
        change = delete_knowledge(source, author=user, now=now)
    elif action in ("keep_in_step", "stop"):
        change = set_keep_in_step(source, action == "keep_in_step", author=user, now=now)
    if change:
        messages.success(request, with_undo_button(request, f"{change}.", change))
    return HttpResponseRedirect(list_url(KnowledgeBase, "sources"))
