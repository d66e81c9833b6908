"""The list of recent changes, and undoing one."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from plumbing.access import allowed_inbox_ids
from plumbing.admin.display import list_url
from scenarios.admin.knowledge.access import changeable_bases, has_permissions_for, may_undo, visible_bases
from scenarios.admin.knowledge.undoable import with_undo_button
from scenarios.knowledge.changes import undo_change
from scenarios.knowledge.comparison import compare_edits
from scenarios.models import Article, KnowledgeBase, KnowledgeChange, Table

_PER_PAGE = 20
_NAMES_SHOWN = 5


def recent_changes(request: HttpRequest) -> HttpResponse:
    readable = {
        model._meta.model_name
        for model in (Article, Table, KnowledgeBase)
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
        if readable.issuperset(edit["model"] for edit in change.edits)
    ]
    context = {**admin.site.each_context(request), "title": _("Recent changes"), "page": page, "entries": entries}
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
        warning = _("Not undone, because a later change would be lost: %(names)s. Undo the later change first.")
        messages.warning(request, warning % {"names": shown + (", …" if kept[_NAMES_SHOWN:] else "")})
    elif not undoing:
        messages.info(request, _("This has already been undone."))
    return HttpResponseRedirect(list_url(KnowledgeBase, "changes"))


def _changes_for(user: Any) -> QuerySet[KnowledgeChange]:
    """A deleted base is in no inbox, so of people with a limit only those who made its changes see them."""
    if allowed_inbox_ids(user) is None:
        return KnowledgeChange.objects.all()
    own_in_deleted = Q(author=user) & ~Q(knowledge_base__in=KnowledgeBase.objects.all())
    return KnowledgeChange.objects.filter(Q(knowledge_base__in=visible_bases(user)) | own_in_deleted)
