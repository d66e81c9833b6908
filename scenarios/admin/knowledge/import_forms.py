"""The two steps of an import: which file goes where, and how to read it."""

from base64 import b64decode, b64encode
from pathlib import PurePath
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget

from plumbing.spreadsheets.reading import LARGEST_FILE, read_sheet
from plumbing.spreadsheets.sheet import Sheet, SpreadsheetError, tidy
from scenarios.admin.knowledge.access import changeable_bases
from scenarios.knowledge.importing.layout import Layout, find_layout
from scenarios.models import KnowledgeBase, Table
from scenarios.table_rows import same_name


class FileForm(forms.Form):
    """Once read, the file travels in a hidden field, so that the server keeps nothing between the steps."""

    knowledge_base: Any = forms.ModelChoiceField(None, label=_("Knowledge base"))
    file = forms.FileField(
        label=_("File"),
        required=False,
        widget=UnfoldAdminFileFieldWidget({"accept": ".xlsx,.csv,.tsv,.txt"}),
        error_messages={"empty": _("The file is empty.")},
    )
    file_name = forms.CharField(required=False, max_length=255, widget=forms.HiddenInput)
    content = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, user: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.bases = self.fields["knowledge_base"].queryset = changeable_bases(user)  # type: ignore[attr-defined]
        if len(self.bases) == 1:
            self.initial["knowledge_base"] = self.bases[0].pk

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if upload := chosen.get("file"):
            content, chosen["file_name"] = upload.read(LARGEST_FILE + 1), tidy(upload.name)
        else:
            try:
                content = b64decode(chosen.get("content", ""))
            except ValueError:
                content = b""
        if not content and "file" not in self.errors:
            self.add_error("file", gettext("Choose a file."))
        if not self.errors:
            self._read(content, chosen["knowledge_base"])
        return chosen

    def _read(self, content: bytes, base: KnowledgeBase) -> None:
        # Numbers are spelled for the customers who will read them.
        language = base.inboxes.values_list("language", flat=True).first() or translation.get_language()
        try:
            self.sheet = read_sheet(
                content, language=language or settings.LANGUAGE_CODE, name=self.data.get("sheet", "")
            )
        except SpreadsheetError as error:
            raise ValidationError({"file": str(error)}) from None
        if not self.sheet.lines and len(self.sheet.all_names) < 2:
            raise ValidationError({"file": gettext("The file is empty.")})
        self.cleaned_data["content"] = b64encode(content).decode()

    def carried(self) -> dict[str, Any]:
        """What the next step posts back."""
        chosen = {name: value for name, value in self.cleaned_data.items() if value and name != "file"}
        return {name: getattr(value, "pk", value) for name, value in chosen.items()}


class TableFileForm(FileForm):
    name = forms.CharField(
        label=_("Name of the table"),
        required=False,
        max_length=200,
        help_text=_("Leave it empty to use the file's name. If a table has this name already, the file updates it."),
    )

    def table(self) -> Table:
        base = self.cleaned_data["knowledge_base"]
        name = self.cleaned_data["name"] or PurePath(self.cleaned_data["file_name"]).stem[:200] or gettext("Table")
        namesakes = [table for table in base.tables.all() if same_name(table.name) == same_name(name)]
        namesakes.sort(key=lambda table: table.name != name)
        return namesakes[0] if namesakes else Table(knowledge_base=base, name=name)


class Options:
    """The preview's choices. Those about one sheet or one row of headings are named after it, and lapse with it."""

    def __init__(self, posted: Any, sheet: Sheet, expected: list[str]) -> None:
        self._posted, self.sheet = posted, sheet
        self.replace = posted.get("mode") == "replace"
        self.date_order = order if (order := posted.get("date_order")) in ("day_first", "month_first") else None
        place = sheet.all_names.index(sheet.name) if sheet.name in sheet.all_names else 0
        self.heading_field = f"heading_row-{place}"
        row = posted.get(self.heading_field, "")[:7]
        self.layout: Layout = find_layout(sheet, heading_row=int(row) if row.isdecimal() else None, expected=expected)
        self._role_prefix = f"role-{place}-{self.layout.headings.number}"

    def columns(self, guesses: dict[int, str], choices: Any) -> list[dict[str, Any]]:
        """`choices` gives a column's roles with their titles."""
        columns = []
        for column in self.layout.columns:
            name, offered = f"{self._role_prefix}-{column.index}", choices(column)
            role = self._posted[name] if self._posted.get(name) in offered else guesses[column.index]
            columns.append({"column": column, "field": name, "choices": offered.items(), "role": role})
        return columns
