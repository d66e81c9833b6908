"""The page "Add knowledge": a form, then the progress of the reading, then one preview of all that was sent."""

from functools import partial
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from plumbing.admin.display import list_url
from plumbing.database import write_transaction
from plumbing.request_limits import limit_request_size
from scenarios.admin.knowledge.access import changeable_bases, has_permissions_for, may_import, visible_bases
from scenarios.admin.knowledge.import_forms import SourceForm, save_answers
from scenarios.admin.knowledge.undoable import ask_for_a_base, with_undo_button
from scenarios.knowledge.importing.batches import confirm_batch, plan_batch
from scenarios.knowledge.importing.conflicts import conflicts_of_import
from scenarios.knowledge.importing.plan import PlanChanged
from scenarios.models import KnowledgeBase, KnowledgeImport

_READING = KnowledgeImport.Status.READING


@limit_request_size(settings.MAX_UPLOAD_REQUEST_BYTES)
@sensitive_post_parameters("url")
def add_knowledge(request: HttpRequest, kind: str = "") -> HttpResponse:
    """`kind` is how to read a spreadsheet, at the addresses for importing articles and tables."""
    if not may_import(request.user):
        raise PermissionDenied
    if detour := ask_for_a_base(request):
        return detour
    step = import_step(request, done_url=list_url(KnowledgeBase, "sources"), kind=kind)
    if isinstance(step, HttpResponse):
        return step
    context = {**admin.site.each_context(request), "title": _("Add knowledge"), **step}
    return TemplateResponse(request, "admin/scenarios/knowledge/add.html", context)


def import_step(
    request: HttpRequest, base: KnowledgeBase | None = None, *, done_url: str = "", kind: str = ""
) -> HttpResponse | dict[str, Any]:
    """A redirect, or the context for "admin/scenarios/knowledge/import.html". Every step stays at the caller's address.

    The caller's view needs `limit_request_size`. With no `base`, staff choose one.
    """
    if not may_import(request.user):
        raise PermissionDenied
    if imports := list(_imports(request, request.GET.get("batch", ""))):
        return _preview_step(request, imports, done_url or request.path)
    if "batch" in request.GET:
        messages.info(request, _("That preview is no longer open: it was imported, cancelled or is over a day old."))
        return HttpResponseRedirect(request.path)
    bases = changeable_bases(request.user).filter(**({"pk": base.pk} if base else {}))
    is_sent = request.method == "POST"
    form = SourceForm(request.POST if is_sent else None, request.FILES or None, initial=request.GET.dict(), bases=bases)
    form.initial.setdefault("kind", kind)
    if form.is_valid():
        form.cleaned_data["kind"] = form.cleaned_data["kind"] or kind
        return HttpResponseRedirect(f"{request.path}?batch={form.start(author=request.user, now=timezone.now())}")
    waiting = KnowledgeImport.objects.filter(author=request.user.pk, knowledge_base__in=bases)
    return {"import_form": form, "unfinished": waiting.select_related("source").defer("pages").last()}


def import_progress(request: HttpRequest, pk: int) -> HttpResponse:
    """Of the batch that this import is in."""
    if not may_import(request.user):
        raise PermissionDenied
    first = KnowledgeImport.objects.filter(pk=pk).defer("pages").first()
    if first and first.knowledge_base not in changeable_bases(request.user):
        raise PermissionDenied
    imports = list(_imports(request, str(first.batch) if first else "").defer("pages"))
    if all(each.status != _READING for each in imports):
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    return TemplateResponse(request, "admin/scenarios/knowledge/import_files.html", {"being_read": imports})


def _imports(request: HttpRequest, batch: str) -> QuerySet[KnowledgeImport]:
    try:
        imports = KnowledgeImport.objects.filter(batch=UUID(batch), author=request.user.pk)
    except ValueError:
        return KnowledgeImport.objects.none()
    return imports.filter(knowledge_base__in=changeable_bases(request.user)).select_related("source", "knowledge_base")


def _preview_step(request: HttpRequest, imports: list[KnowledgeImport], done_url: str) -> HttpResponse | dict[str, Any]:
    base, may_make = imports[0].knowledge_base, partial(has_permissions_for, request.user)
    if "cancel" in request.POST:
        with write_transaction():
            _imports(request, request.GET["batch"]).delete()
        return HttpResponseRedirect(f"{request.path}?knowledge_base={base.pk}")
    if request.method == "POST":
        save_answers(imports, request.POST, now=timezone.now())
        if "import" in request.POST and _confirm(request, imports):
            return HttpResponseRedirect(done_url)
        return HttpResponseRedirect(request.get_full_path())
    if any(each.status == _READING for each in imports):
        return {"being_read": imports}
    plan = plan_batch(base, imports, may_make=may_make)
    conflicts = conflicts_of_import(base, plan.edits, among=visible_bases(request.user), today=timezone.localdate())
    return {"plan": plan, "import_base": base, **conflicts._asdict()}


def _confirm(request: HttpRequest, imports: list[KnowledgeImport]) -> bool:
    """Whether nothing is left to look at."""
    try:
        change = confirm_batch(
            imports[0].knowledge_base,
            imports,
            digest=request.POST["import"],
            author=request.user,
            now=timezone.now(),
            may_make=partial(has_permissions_for, request.user),
        )
    except PlanChanged:
        if _imports(request, request.GET["batch"]).exists():  # Or another tab has just imported it.
            messages.warning(request, _("Nothing was imported yet, because the preview has changed. Check it again."))
        return False
    text = f"{change}." if change else _("Nothing would change: everything in the file is already here.")
    messages.success(request, with_undo_button(request, text, change))
    return not _imports(request, request.GET["batch"]).exists()
