"""The pages of an export, and the record of erasures."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from rest_framework.renderers import JSONRenderer

from conversations.attachments.kinds import file_uid
from conversations.models import Attempt, Contact, Message, TriageReason, Turn
from plumbing.access import filter_accessible, is_administrator
from plumbing.file_storage import StorageError
from scenarios.text.stance import Stance
from workbench.models.erasure import Erasure
from workbench.privacy.api import serialize_export
from workbench.privacy.export import export_contact
from workbench.privacy.export_archive import archive_response, exported_files, exported_messages, path_in_archive

_ERASURES_A_PAGE = 50


@require_safe
def export_page(request: HttpRequest, pk: int) -> HttpResponseBase:
    if not is_administrator(request.user):
        raise PermissionDenied
    contact = get_object_or_404(filter_accessible(Contact.objects.all(), request.user, ["inbox"]), pk=pk)
    wanted = request.GET.get("download")
    if wanted == "json":
        body = JSONRenderer().render(serialize_export(contact), renderer_context={"indent": 2})
        return _download(body, "application/json", f"contact-{pk}.json")
    export = _export_with_labels(contact)
    context = {"title": _("Copy of personal data"), "contact": contact, "export": export}
    files = exported_files(contact, export)
    context["has_files"] = bool(files)
    if wanted == "zip":
        paths = {str(file.uid): (path_in_archive(file), file.name) for file in files}
        for message in exported_messages(export):
            message["files"] = [paths[uid] for uid in map(file_uid, message["attachments"]) if uid in paths]
        page = render_to_string("admin/privacy/export_file.html", context)
        try:
            return archive_response(contact, export, {f"contact-{pk}.html": page.encode()})
        except StorageError:
            messages.error(request, _("The file cannot be opened just now. Try again in a moment."))
    if wanted == "html":
        page = render_to_string("admin/privacy/export_file.html", context)
        return _download(page.encode(), "text/html; charset=utf-8", f"contact-{pk}.html")
    return TemplateResponse(request, "admin/privacy/export.html", admin.site.each_context(request) | context)


@require_safe
def erasures_page(request: HttpRequest) -> HttpResponse:
    if not is_administrator(request.user):
        raise PermissionDenied
    erasures = filter_accessible(Erasure.objects.select_related("inbox", "by", "api_key"), request.user, ["inbox"])
    page = Paginator(erasures.order_by("-pk"), _ERASURES_A_PAGE).get_page(request.GET.get("page"))
    context = {**admin.site.each_context(request), "title": _("Record of erasures"), "page": page}
    return TemplateResponse(request, "admin/privacy/erasures.html", context)


def _download(body: bytes, content_type: str, name: str) -> HttpResponse:
    return HttpResponse(body, content_type, headers={"Content-Disposition": content_disposition_header(True, name)})


def _export_with_labels(contact: Contact) -> dict[str, Any]:
    export = export_contact(contact, now=timezone.now())
    for conversation in (*export["conversations"], *export["shared_conversations"]):
        for message in conversation["messages"]:
            message["author"] = Message.Role(message["role"]).label
            if "stance" in message:
                message["stance"] = Stance(message["stance"]).label
            if message["status"] not in (Message.Status.SENT, Message.Status.RECEIVED, Message.Status.WAITING):
                message["setback"] = Message.Status(message["status"]).label
        for turn in conversation.get("turns", []):
            reason = turn["triage_reason"]
            turn["outcome"] = TriageReason(reason).label if reason else Turn.Status(turn["status"]).label
            for attempt in turn["attempts"]:
                attempt["outcome"] = Attempt.Status(attempt["status"]).label
    return export
