"""The import page: a file, then a preview that is drawn again for each choice, then the import."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from plumbing.admin.display import list_url
from plumbing.request_limits import limit_request_size
from scenarios.admin.knowledge.access import price_conflicts_of
from scenarios.admin.knowledge.import_forms import FileForm, Options, TableFileForm
from scenarios.admin.knowledge.undoable import ask_for_a_base, with_undo_button
from scenarios.knowledge.export import field_titles
from scenarios.knowledge.importing.articles import guess_article_roles, plan_articles, without_titles
from scenarios.knowledge.importing.layout import find_layout
from scenarios.knowledge.importing.notices import left_out_notices
from scenarios.knowledge.importing.plan import Plan, PlanChanged, import_knowledge
from scenarios.knowledge.importing.records import DATE_ROLES, SKIP, Records, read_records
from scenarios.knowledge.importing.row_groups import Grouping, group_rows
from scenarios.knowledge.importing.sheet_parts import split_tables
from scenarios.knowledge.importing.table_match import (
    COLUMN,
    column_role,
    guess_table_roles,
    new_column_names,
    table_named,
    table_to_update,
)
from scenarios.knowledge.importing.tables import plan_table
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Article, Table

_NEW_TABLE = "new"


@dataclass(frozen=True, kw_only=True)
class Preview:
    options: Options
    columns: list[dict[str, Any]]
    plan: Callable[[Records], Plan]
    target: str
    may_replace: bool
    tables: dict[str, str] = field(default_factory=dict)  # Those that the file could go into, by their value.
    table: str = ""
    grouping: Grouping | None = None

    @property
    def leaves_columns_out(self) -> bool:
        return any(entry["role"] == SKIP and entry["column"].sample for entry in self.columns)

    @property
    def asks_for_spelling(self) -> bool:
        return bool(self.options.sheet.spellings and not self.options.sheet.encoding)

    @property
    def renamed_columns(self) -> list[tuple[str, str]]:
        """The file's headings that go into a column of another name."""
        taken = [(entry["column"].heading, entry["role"]) for entry in self.columns if entry["role"].startswith(COLUMN)]
        names = [(heading, role.removeprefix(COLUMN)) for heading, role in taken if heading]
        return [(heading, name) for heading, name in names if normalize_name(heading) != normalize_name(name)]

    @property
    def questions(self) -> list[dict[str, Any]]:
        """About rows that can be read in two ways."""
        questions = []
        if (grouping := self.grouping) and grouping.lone_name:
            legend = _("A row with only a name, such as “%(name)s”, is") % {"name": grouping.lone_name}
            answers = _("The title of the rows below it"), _("An item with no price")
            questions.append((self.options.field("sections"), legend, answers, grouping.has_sections))
        if grouping and grouping.nameless:
            legend = _("A row with no name, such as row %(row)s,") % {"row": grouping.nameless[0]}
            answers = _("Belongs to the item above it"), _("Stays without a name")
            questions.append((self.options.field("names"), legend, answers, grouping.fills_names))
        return [dict(zip(("field", "legend", "answers", "is_yes"), each, strict=True)) for each in questions]


@limit_request_size(settings.MAX_UPLOAD_REQUEST_BYTES)
def import_articles(request: HttpRequest) -> HttpResponse:
    def preview(form: FileForm, posted: Any) -> Preview:
        base, options = form.cleaned_data["knowledge_base"], Options(posted, form.sheet)
        options.layout = without_titles(options.layout)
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


@limit_request_size(settings.MAX_UPLOAD_REQUEST_BYTES)
def import_table(request: HttpRequest) -> HttpResponse:
    return _import(request, Table, TableFileForm, _table_preview, _("Import a table"))


def _table_preview(form: TableFileForm, posted: Any) -> Preview:
    base = form.cleaned_data["knowledge_base"]
    stored = {str(table.pk): table for table in base.tables.all()}
    expected = [name for table in stored.values() for name in table.columns]
    options = Options(posted, form.sheet, expected, split_tables(form.sheet, expected=expected))
    name, guess = _guess_table(form, options, list(stored.values()))
    new = Table(knowledge_base=base, name=_unused_name(name, list(stored.values())))
    table = (stored | {_NEW_TABLE: new}).get(posted.get(options.table_field)) or guess or new
    options.for_table(table.pk)
    grouping = group_rows(
        options.layout, table, sections=options.answer("sections"), fill_names=options.answer("names")
    )
    options.layout = grouping.layout
    names = new_column_names(options.layout)
    return Preview(
        options=options,
        columns=options.columns(
            guess_table_roles(options.layout, table), lambda c: _table_choices(table, names[c.index])
        ),
        plan=lambda records: plan_table(_as_stored_now(table), records, replace=options.replace),
        target=f"{table.name} ({base})",
        may_replace=table.pk is not None,
        tables={key: each.name for key, each in stored.items()}
        | {_NEW_TABLE: _("New table “%(name)s”") % {"name": new}},
        table=str(table.pk or _NEW_TABLE),
        grouping=grouping,
    )


def _guess_table(form: TableFileForm, options: Options, tables: list[Table]) -> tuple[str, Table | None]:
    """A name for a new table, and the stored table that the file seems to update."""
    typed, file_name = form.cleaned_data["name"], PurePath(form.cleaned_data["file_name"]).stem[:190]
    if not options.part.title:
        name = typed or file_name or _("Table")
        return name, table_named(name, tables) if typed else table_to_update(options.layout, name, tables)
    # A sheet's tables often list the same items, as for two seasons, and one must not overwrite another.
    others = {normalize_name(part.title) for part in options.parts} - {normalize_name(options.part.title)}
    tables = sorted((t for t in tables if normalize_name(t.name) not in others), key=lambda table: table.name != typed)
    for part in options.parts[: options.part_number - 1]:
        taken = table_to_update(find_layout(part.sheet), part.title, tables)
        tables = [table for table in tables if table is not taken]
    return options.part.title[:190], table_to_update(options.layout, options.part.title, tables)


def _unused_name(name: str, tables: list[Table]) -> str:
    taken = {normalize_name(table.name) for table in tables}
    names = (name, *(f"{name[:190]} {number}" for number in range(2, len(tables) + 2)))
    return next(each for each in names if normalize_name(each) not in taken)


def _as_stored_now(table: Table) -> Table:
    """If someone has deleted it or made one of its name, the plan differs from the preview's and is refused."""
    tables = table.knowledge_base.tables
    found = tables.filter(pk=table.pk).first() if table.pk else tables.filter(name=table.name).first()
    return found or Table(knowledge_base=table.knowledge_base, name=table.name)


def _choices(titles: dict[str, str]) -> dict[str, str]:
    return {"": _("Choose…"), **titles, SKIP: _("Do not import")}


def _table_choices(table: Table, name: str) -> dict[str, str]:
    titles = {column_role(stored): stored for stored in table.columns}
    if normalize_name(name) not in map(normalize_name, table.columns):
        titles[column_role(name)] = _("New column “%(name)s”") % {"name": name}
    return _choices(titles | {role: field_titles()[role] for role in DATE_ROLES})


def _import(
    request: HttpRequest, model: Any, form_class: type[FileForm], make_preview: Callable[..., Preview], title: str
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

    preview = make_preview(form, request.POST)
    records = _records(preview)
    if "import" in request.POST:
        base, options = form.cleaned_data["knowledge_base"], preview.options
        try:
            change = import_knowledge(
                lambda: _plan(preview, records),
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
            if has_more := 0 < options.part_number < len(options.parts):
                text = _("Table %(number)s of %(count)s was imported. Now check the next one.")
                text %= {"number": options.part_number, "count": len(options.parts)}
            messages.success(request, with_undo_button(request, text, change))
            if not has_more:
                return HttpResponseRedirect(f"{list_url(model)}?knowledge_base__id__exact={base.pk}")
            posted = {**request.POST.dict(), options.part_field: str(options.part_number + 1), "mode": "update"}
            preview = make_preview(form, posted)
            records = _records(preview)
    plan = _plan(preview, records)
    context |= {"preview": preview, "options": preview.options, "records": records, "plan": plan}
    context["price_conflicts"] = price_conflicts_of(plan.table, request.user) if plan.table else []
    return TemplateResponse(request, "admin/scenarios/knowledge/import_preview.html", context)


def _records(preview: Preview) -> Records:
    roles = {entry["column"].index: entry["role"] for entry in preview.columns}
    return read_records(preview.options.layout, roles, date_order=preview.options.date_order)


def _plan(preview: Preview, records: Records) -> Plan:
    if preview.asks_for_spelling:
        return Plan(problems=[_("The file does not say how its accents are written. Choose the right spelling below.")])
    plan = preview.plan(records)
    plan.notices[:0] = left_out_notices(preview.options.layout)
    return plan
