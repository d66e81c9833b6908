from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scenarios.admin.knowledge import exports, imports
from scenarios.admin.knowledge.access import price_conflicts_of
from scenarios.admin.knowledge.grid import Grid, GridField
from scenarios.admin.knowledge.undoable import ContentAdmin
from scenarios.knowledge.editing import save_table
from scenarios.knowledge.price_conflicts import describe_conflicts
from scenarios.knowledge.table_rows import Row
from scenarios.models import Table

_SPARE_ROWS = 3


class TableForm(forms.ModelForm):
    grid = GridField(label=_("Rows"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        blank = Grid([gettext("Item"), gettext("Price")], [Row(("", ""))] * _SPARE_ROWS)
        self.initial["grid"] = Grid(self.instance.columns, self.instance.read_rows()) if self.instance.pk else blank


@admin.register(Table)
class TableAdmin(ContentAdmin):
    introduction = _(
        "A table is a list with columns, such as a price list. The bot reads it in scenarios that have the tool "
        "“Search the tables”. What you save is used at once."
    )
    when_empty = _("Type in your price list, or import it from a spreadsheet.")
    deletion_effect = _("The bot stops using it at once.")
    form = TableForm
    fields = ["name", "description", "knowledge_base"]
    list_display = ["name", "row_count", "knowledge_base"]
    change_form_outer_before_template = "admin/scenarios/knowledge/origin_above_form.html"
    search_fields = ["name", "description"]
    ordering = ["name"]
    change_form_template = "admin/scenarios/table/change_form.html"

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("import/", view(imports.add_knowledge), {"kind": "table"}, name="scenarios_table_import"),
            path("<int:pk>/export/", view(exports.export_table), name="scenarios_table_export"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """Saving ends here, so a conflict that it leaves is seen at once."""
        response = super().changelist_view(request, extra_context)
        if "cl" in (context := getattr(response, "context_data", None) or {}):
            tables = (
                self.get_queryset(request).prefetch_related("knowledge_base__inboxes").order_by("-updated_at", "-pk")
            )
            context["price_conflicts"] = describe_conflicts(
                list(tables), today=timezone.localdate(), only_together=True
            )
        return response

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if (table := kwargs.get("obj")) and request.method == "GET":
            context["price_conflicts"] = price_conflicts_of(table, request.user)
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description=_("rows"))
    def row_count(self, table: Table) -> int:
        return len(table.rows)

    def save_model(self, request: HttpRequest, obj: Table, form: Any, change: bool) -> None:
        grid: Grid = form.cleaned_data["grid"]
        obj.columns, obj.rows = grid.columns, [row.as_json() for row in grid.rows]
        self.offer_undo(request, save_table(obj, author=request.user, now=timezone.now()))
