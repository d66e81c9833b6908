"""The admins of the files and places that the bot may send."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core import signing
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.admin.display import link
from plumbing.file_types import COMMON_IMAGES
from plumbing.files import file_link, save_file
from plumbing.models import StoredFile
from plumbing.photos import prepare_photo
from plumbing.request_limits import limit_request_size
from scenarios.admin.knowledge.undoable import ContentAdmin
from scenarios.knowledge.editing import save_sendable
from scenarios.models import KnowledgeFile, Place, Scenario
from scenarios.tools.catalogue import tool_title
from scenarios.tools.definitions import SEND_FILE, SEND_LOCATION

# Signed, or staff could name a customer's file and have the bot send it.
_SIGNER_SALT = "roteiro.knowledge-upload"


class SendableAdmin(ContentAdmin):
    tool: str
    deletion_effect = _("The bot stops sending it at once.")
    search_fields = ["title", "description"]
    ordering = ["-pk"]

    @admin.display(description=_("description"))
    def short_description(self, row: KnowledgeFile | Place) -> str:
        return Truncator(row.description).chars(120)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "description":
            field.widget.attrs["rows"] = 3
        return field

    def save_model(self, request: HttpRequest, obj: KnowledgeFile | Place, form: Any, change: bool) -> None:
        self.offer_undo(request, save_sendable(obj, author=request.user, now=timezone.now()))
        inboxes = obj.knowledge_base.inboxes.all()
        scenarios = Scenario.objects.filter(inboxes__in=inboxes) | Scenario.objects.filter(default_in__in=inboxes)
        if not any(self.tool in (tools or ()) for tools in scenarios.values_list("live_version__tools", flat=True)):
            warning = gettext(
                "The bot cannot send this yet. In a scenario of an inbox that uses this knowledge base, tick "
                "“%(tool)s” and publish it."
            )
            messages.warning(request, warning % {"tool": tool_title(self.tool)})


@admin.register(Place)
class PlaceAdmin(SendableAdmin):
    tool = SEND_LOCATION
    introduction = _("The bot can send these places as a pin on a map, and no others.")
    when_empty = _("Add where the business is, so that the bot can show customers the way.")
    list_display = ["title", "address", "knowledge_base"]
    readonly_fields = ["map_link"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["title", "address", "position", *(["map_link"] if obj else []), "description", "knowledge_base"]

    @admin.display(description=_("map"))
    def map_link(self, place: Place) -> str:
        return link("https://maps.google.com/?q={:.6f},{:.6f}".format(*place.coordinates), gettext("See on the map"))


class KnowledgeFileForm(forms.ModelForm):
    """The upload is stored before the form is read. `stored` then names it, so a form with a mistake keeps it."""

    upload = forms.FileField(label=_("Photo or file"), required=False, widget=forms.FileInput({"class": "r-upload"}))
    stored = forms.CharField(required=False, widget=forms.HiddenInput)
    upload_error: ValidationError | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk and "upload" in self.fields:
            self.fields["upload"].label = _("Replace it with another")

    def clean(self) -> dict[str, Any] | None:
        if self.upload_error:
            self.add_error("upload", self.upload_error)
        elif file := self._find_stored_file():
            self.instance.file = file
            self["upload"].help_text = gettext("“%(name)s” has been received.") % {"name": escape(file.name)}
        elif self.instance.file_id is None or self.cleaned_data.get("stored"):
            self.add_error("upload", gettext("Choose a file."))
        return super().clean()

    def _find_stored_file(self) -> StoredFile | None:
        try:
            uid = signing.Signer(salt=_SIGNER_SALT).unsign(self.cleaned_data.get("stored", ""))
        except signing.BadSignature:
            return None
        return StoredFile.objects.filter(uid=uid).first()


@admin.register(KnowledgeFile)
class KnowledgeFileAdmin(SendableAdmin):
    tool = SEND_FILE
    introduction = _("The bot can send these photos and documents to customers, and no others.")
    when_empty = _("Add something that customers often ask to see, such as a photo of a room or the menu.")
    form = KnowledgeFileForm
    list_display = ["title", "preview", "short_description", "knowledge_base"]
    list_select_related = ["knowledge_base", "file"]
    readonly_fields = ["preview"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        preview, about = ["preview"] if obj else [], ["title", "description", "knowledge_base"]
        if obj and not self.has_change_permission(request, obj):
            return [(None, {"fields": [*preview, *about]})]
        return [(None, {"fields": [*preview, "upload", *about]}), (None, {"fields": ["stored"], "classes": ["hidden"]})]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        form.upload_error = vars(request).get("upload_error")  # The class is made for this request alone.
        return form

    @admin.display(description=_("file"))
    def preview(self, row: KnowledgeFile) -> str:
        url = urlsplit(file_link(row.file.uid)).path  # Staff may reach Roteiro by another name than its public one.
        if row.file.media_type in COMMON_IMAGES:
            return format_html(
                '<a href="{0}"><img class="r-thumbnail" src="{0}" alt="{1}" loading="lazy"></a>', url, row
            )
        return link(url, f"{row.file.name} ({filesizeformat(row.file.size)})")

    @limit_request_size(settings.MAX_UPLOAD_REQUEST_BYTES)
    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if self.has_add_permission(request):
            _store_upload(request)
        return super().add_view(request, *args, **kwargs)

    @limit_request_size(settings.MAX_UPLOAD_REQUEST_BYTES)
    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if self.has_change_permission(request):
            _store_upload(request)
        return super().change_view(request, *args, **kwargs)


def _store_upload(request: Any) -> None:
    """Before the admin opens its transaction, since the storage may be remote."""
    if not (uploads := request.FILES.pop("upload", None)):
        return
    try:
        content, name = prepare_photo(uploads[-1].read(), uploads[-1].name)
        file = save_file(content, name=name, now=timezone.now())
    except ValidationError as error:
        request.upload_error = error
    else:
        request.POST = request.POST.copy()
        request.POST["stored"] = signing.Signer(salt=_SIGNER_SALT).sign(str(file.uid))
