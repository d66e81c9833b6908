"""The two steps of an import: which file goes where, and how to read it."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget

from plumbing.spreadsheets.reader import LARGEST_FILE, read_sheet
from plumbing.spreadsheets.sheet import Sheet, SpreadsheetError, normalize_text
from scenarios.admin.knowledge.access import changeable_bases
from scenarios.knowledge.importing.layout import Layout, find_layout
from scenarios.knowledge.importing.sheet_parts import Part
from scenarios.models import KnowledgeBase


class FileForm(forms.Form):
    """Once read, the file travels in a hidden field, so that the server keeps nothing between the steps."""

    knowledge_base: Any = forms.ModelChoiceField(None, label=_("Knowledge base"))
    file = forms.FileField(
        label=_("File"),
        required=False,
        widget=UnfoldAdminFileFieldWidget({"accept": ".xlsx,.xlsm,.xls,.ods,.csv,.tsv,.txt"}),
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
            content, chosen["file_name"] = upload.read(LARGEST_FILE + 1), normalize_text(upload.name)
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
                content,
                language=language or settings.LANGUAGE_CODE,
                name=self.data.get("sheet", ""),
                encoding=self.data.get("encoding", ""),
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
        help_text=_("Leave it empty, and the preview offers the table that has the same items, or a new one."),
    )


class Options:
    """The preview's choices. Those about one sheet, table or row of headings are named after it, and lapse with it."""

    def __init__(self, posted: Any, sheet: Sheet, expected: Sequence[str] = (), parts: Sequence[Part] = ()) -> None:
        """`parts` are the tables that the sheet holds."""
        self._posted, self.sheet = posted, sheet
        self.date_order = order if (order := posted.get("date_order")) in ("day_first", "month_first") else None
        place = str(sheet.all_names.index(sheet.name) if sheet.name in sheet.all_names else 0)
        self.parts, self.part_field = parts if len(parts) > 1 else (), f"part-{place}"
        self.part_number = self._number(self.part_field, default=1) if self.parts else 0  # 0 is the whole sheet.
        self.part = parts[self.part_number - 1] if 0 < self.part_number <= len(parts) else Part(sheet, "")
        place += f".{self.part_number}" if self.part_number else ""
        self.heading_field, self.table_field = f"heading_row-{place}", f"table-{place}"
        row = self._number(self.heading_field, default=-1)
        self.layout: Layout = find_layout(self.part.sheet, heading_row=row if row >= 0 else None, expected=expected)
        self._place = f"{place}-{self.layout.headings.number}"
        self.replace = posted.get("mode") == "replace"

    def _number(self, name: str, *, default: int) -> int:
        return int(text) if (text := self._posted.get(name, "")[:7]).isdecimal() else default

    def for_table(self, pk: int | None) -> None:
        """Choices about columns lapse when another stored table is chosen."""
        self._place += f"-t{pk}" if pk else ""

    def field(self, name: str) -> str:
        return f"{name}-{self._place}"

    def answer(self, name: str) -> bool | None:
        return {"yes": True, "no": False}.get(self._posted.get(self.field(name)))

    def columns(self, guesses: dict[int, str], choices: Any) -> list[dict[str, Any]]:
        """`choices` gives a column's roles with their titles."""
        columns = []
        for column in self.layout.columns:
            name, offered = f"{self.field('role')}-{column.index}", choices(column)
            role = self._posted[name] if self._posted.get(name) in offered else guesses[column.index]
            columns.append({"column": column, "field": name, "choices": offered.items(), "role": role})
        return columns
