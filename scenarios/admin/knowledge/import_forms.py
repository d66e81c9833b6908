"""What staff send to be imported, and their answers in the preview."""

import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.database import write_transaction
from plumbing.documents.blocks import DocumentError
from plumbing.documents.reader import LARGEST_DOCUMENT
from plumbing.sites.addresses import normalize_address
from plumbing.spreadsheets.sheet import normalize_text
from scenarios.knowledge.importing.pending import read_again, start_import
from scenarios.models import KnowledgeImport

MOST_FILES = 20

_LISTS = ("leave_out", "overwrite")
_PRESETS = ("kind", "name", "replaces")


class SourceForm(forms.Form):
    """Files are taken from `files` as they come, since a bad one must not cost the others."""

    url = forms.CharField(
        label=_("Or the address of your site, a page or a Google sheet"),
        required=False,
        max_length=1990,
        widget=forms.TextInput({"inputmode": "url", "autocapitalize": "none", "spellcheck": "false"}),
    )
    keep_in_step = forms.BooleanField(label=_("Keep it in step daily"), required=False)
    text = forms.CharField(label=_("Or paste a text"), required=False, widget=forms.Textarea({"rows": 4}))
    knowledge_base: Any = forms.ModelChoiceField(None, label=_("Knowledge base"))
    # Set by the page that led here: how to read a spreadsheet, the table to update, and the source to replace.
    kind = forms.ChoiceField(choices=[("table", ""), ("articles", "")], required=False, widget=forms.HiddenInput)
    name = forms.CharField(required=False, max_length=200, widget=forms.HiddenInput)
    replaces = forms.CharField(required=False, max_length=20, widget=forms.HiddenInput)

    largest_upload = settings.MAX_UPLOAD_BYTES

    def __init__(self, *args: Any, bases: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["knowledge_base"].queryset = bases  # type: ignore[attr-defined]
        self.only_base = bases[0] if len(bases) == 1 else None
        if self.only_base:
            self.initial["knowledge_base"] = self.only_base.pk
            self.fields["knowledge_base"].widget = forms.HiddenInput()

    @property
    def uploads(self) -> list[Any]:
        files: Any = self.files
        return files.getlist("file") if files else []

    def clean(self) -> None:
        if not (self.uploads or self.data.get("url", "").strip() or self.data.get("text", "").strip()):
            raise ValidationError(gettext("Choose a file, give an address or paste a text."))
        if len(self.uploads) > MOST_FILES:
            raise ValidationError(gettext("Send up to %(limit)s files at a time.") % {"limit": MOST_FILES})

    def clean_url(self) -> str:
        try:
            return normalize_address(typed) if (typed := self.cleaned_data["url"]) else ""
        except DocumentError as error:
            raise ValidationError(str(error)) from None

    def start(self, *, author: Any, now: datetime) -> uuid.UUID:
        """Returns the batch."""
        given, batch = self.cleaned_data, uuid.uuid4()
        base, choices = given["knowledge_base"], {name: given[name] for name in _PRESETS if given[name]}
        common = {"author": author, "now": now, "batch": batch}
        for upload in self.uploads:
            start_import(base, content=upload.read(LARGEST_DOCUMENT + 1), name=upload.name, choices=choices, **common)
        if given["url"]:
            start_import(base, url=given["url"], keep_in_step=given["keep_in_step"], choices=choices, **common)
        if text := normalize_text(given["text"]):
            name = Truncator(text.partition("\n")[0].strip("#*_ ")).chars(60)
            start_import(base, content=text.encode(), name=name, choices=choices | {"is_pasted": "yes"}, **common)
        return batch


def save_answers(imports: Sequence[KnowledgeImport], posted: QueryDict, *, now: datetime) -> None:
    """Each field's name starts with its import's id. An empty answer stands for Roteiro's guess."""
    for pending in imports:
        prefix = f"{pending.pk}."
        answers: dict[str, Any] = {
            name.removeprefix(prefix): posted[name] for name in posted if name.startswith(prefix)
        } | {name: posted.getlist(prefix + name) for name in _LISTS}
        encoding = answers.pop("encoding", "")
        is_respelled = encoding and encoding != pending.choices.get("encoding")
        pending.choices = {**pending.choices, **answers, **({"encoding": encoding} if encoding else {})}
        with write_transaction():
            KnowledgeImport.objects.filter(pk=pending.pk).update(choices=pending.choices)
        if is_respelled and pending.file_id:
            read_again(pending, now=now)
