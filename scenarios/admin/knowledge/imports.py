"""The import page: a file, then a preview that is drawn again for each choice, then the import."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from plumbing.admin.display import list_url
from scenarios.admin.knowledge.import_forms import FileForm, Options, TableFileForm
from scenarios.admin.knowledge.undoable import ask_for_a_base, with_undo_button
from scenarios.knowledge.exporting import field_titles
from scenarios.knowledge.importing.articles import guess_article_roles, plan_articles
from scenarios.knowledge.importing.layout import Column
from scenarios.knowledge.importing.plan import Plan, PlanChanged, import_knowledge
from scenarios.knowledge.importing.records import DATE_ROLES, SKIP, Records, read_records
from scenarios.knowledge.importing.tables import column_role, guess_table_roles, new_column_name, plan_table
from scenarios.models import Article, Table
from scenarios.table_rows import same_name


@dataclass(frozen=True, kw_only=True)
class Preview:
    options: Options
    columns: list[dict[str, Any]]
    plan: Callable[[Records], Plan]
    target: str
    may_replace: bool

    @property
    def leaves_columns_out(self) -> bool:
        return any(entry["role"] == SKIP and entry["column"].sample for entry in self.columns)


def import_articles(request: HttpRequest) -> HttpResponse:
    def preview(form: FileForm) -> Preview:
        base, options = form.cleaned_data["knowledge_base"], Options(request.POST, form.sheet, [])
        may_replace = request.user.has_perm("scenarios.delete_article")
        if options.replace and not may_replace:
            raise PermissionDenied
        return Preview(
            options=options,
            columns=options.columns(guess_article_roles(options.layout), lambda column: _choices(field_titles())),
            plan=lambda records: plan_articles(base, records, replace=options.replace),
            target=base.name,
            may_replace=may_replace and base.articles.exists(),
        )

    return _import(request, Article, FileForm, preview, _("Import articles"))


def import_table(request: HttpRequest) -> HttpResponse:
    def preview(form: TableFileForm) -> Preview:
        table = form.table()
        options = Options(request.POST, form.sheet, table.columns)
        return Preview(
            options=options,
            columns=options.columns(guess_table_roles(options.layout, table), lambda c: _table_choices(table, c)),
            plan=lambda records: plan_table(form.table(), records, replace=options.replace),
            target=f"{table.name} ({table.knowledge_base})",
            may_replace=table.pk is not None,
        )

    return _import(request, Table, TableFileForm, preview, _("Import a table"))


def _choices(titles: dict[str, str]) -> dict[str, str]:
    return {"": _("Choose…"), **titles, SKIP: _("Do not import")}


def _table_choices(table: Table, column: Column) -> dict[str, str]:
    titles = {column_role(name): name for name in table.columns}
    if same_name(name := new_column_name(column)) not in map(same_name, table.columns):
        titles[column_role(name)] = _("New column “%(name)s”") % {"name": name}
    return _choices(titles | {role: field_titles()[role] for role in DATE_ROLES})


def _import(
    request: HttpRequest, model: Any, form_class: type[FileForm], make_preview: Callable[[Any], Preview], title: str
) -> HttpResponse:
    kind = model._meta.model_name
    if not request.user.has_perms([f"scenarios.add_{kind}", f"scenarios.change_{kind}"]):
        raise PermissionDenied
    if detour := ask_for_a_base(request):
        return detour
    form = form_class(request.POST or None, request.FILES or None, initial=request.GET.dict(), user=request.user)
    context = {**admin.site.each_context(request), "title": title, "kind": kind, "form": form}
    context["list_url"] = list_url(model)
    if not form.is_valid():
        return TemplateResponse(request, "admin/scenarios/knowledge/import_file.html", context)

    preview = make_preview(form)
    roles = {entry["column"].index: entry["role"] for entry in preview.columns}
    records = read_records(preview.options.layout, roles, date_order=preview.options.date_order)
    if "import" in request.POST:
        base = form.cleaned_data["knowledge_base"]
        try:
            change = import_knowledge(
                lambda: preview.plan(records),
                digest=request.POST["import"],
                base=base,
                file_name=form.cleaned_data["file_name"],
                author=request.user,
                now=timezone.now(),
            )
        except PlanChanged:
            messages.warning(request, _("Nothing was imported yet, because the preview has changed. Check it again."))
        else:
            text = f"{change}." if change else _("Nothing would change: everything in the file is already here.")
            messages.success(request, with_undo_button(request, text, change))
            return HttpResponseRedirect(f"{list_url(model)}?knowledge_base__id__exact={base.pk}")
    context |= {"preview": preview, "options": preview.options, "records": records, "plan": preview.plan(records)}
    return TemplateResponse(request, "admin/scenarios/knowledge/import_preview.html", context)
