"""The files that staff attach to a reply: uploaded, or chosen from the knowledge base.

The page holds each as a signed reference that names the conversation, so it cannot attach any other stored file.
"""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.signing import BadSignature, Signer
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.template.defaultfilters import filesizeformat
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from conversations.channels.parts import FilePart
from conversations.models import Conversation
from plumbing.admin.display import page_url
from plumbing.api.errors import error_body
from plumbing.file_sweep import schedule_file_sweep
from plumbing.file_types import COMMON_IMAGES
from plumbing.files import file_response, save_file
from plumbing.models import StoredFile
from plumbing.photos import prepare_photo
from plumbing.text import fold, storable
from scenarios.models import KnowledgeFile

MAX_FILES = 10
KEPT_UNSENT = timedelta(days=3)  # A draft may wait over a weekend.

_LONGEST_CAPTION = 1024  # WhatsApp's.
_MOST_LISTED = 30


def attaching_context() -> dict[str, Any]:
    limit = {"limit": filesizeformat(settings.MAX_FILE_BYTES)}
    return {
        "max_bytes": settings.MAX_UPLOAD_BYTES,
        "max_files": MAX_FILES,
        "too_large": _("The file is too large. The limit is %(limit)s.") % limit,
        "too_many": _too_many(),
    }


def upload_file(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    if (upload := request.FILES.get("file")) is None:
        return JsonResponse(error_body("required", _("Choose a file.")), status=400)
    now = timezone.now()
    try:
        content, name = prepare_photo(upload.read(), upload.name or "")
        file = save_file(content, name=name, now=now)
    except ValidationError as error:
        status = 503 if error.code == "storage_failed" else 400
        return JsonResponse(error_body(error.code or "invalid", error.messages[0]), status=status)
    schedule_file_sweep(file.pk, at=now + KEPT_UNSENT)
    return JsonResponse(_describe(file, conversation), status=201)


def preview_file(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    if "ref" not in request.GET:
        return HttpResponseBadRequest()
    if (file := _find_file(request.GET["ref"], conversation)) is None:
        raise Http404
    return file_response(file, request)


def list_knowledge_files(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    search = storable(request.GET.get("q", "")).strip()
    kept = KnowledgeFile.objects.filter(knowledge_base__inboxes=conversation.inbox_id)
    words = fold(search).split()
    found = [
        one
        for one in kept.select_related("file").order_by("title", "pk")
        if all(word in fold(f"{one.title} {one.description} {one.file.name}") for word in words)
    ]
    files = [(one.title, _describe(one.file, conversation)) for one in found[:_MOST_LISTED]]
    context = {"files": files, "has_more": len(found) > _MOST_LISTED, "search": search}
    return TemplateResponse(request, "admin/desk/knowledge_files.html", context)


def attached_parts(request: HttpRequest, conversation: Conversation) -> list[FilePart]:
    """The files that a posted reply refers to. Raises `ValidationError`."""
    references = dict.fromkeys(request.POST.getlist("file"))
    if len(references) > MAX_FILES:
        raise ValidationError(_too_many())
    parts = []
    for reference in references:
        if (file := _find_file(reference, conversation)) is None:
            raise ValidationError(
                _("Nothing was sent, because a file is no longer kept. Remove it and attach it again.")
            )
        kept = KnowledgeFile.objects.filter(file=file, knowledge_base__inboxes=conversation.inbox_id).first()
        parts.append(replace(FilePart.from_file(file), name=kept.shown_name if kept else file.name))
    return parts


def with_caption(text: str, parts: list[FilePart]) -> tuple[str, list[FilePart]]:
    """The text becomes the first file's caption, unless a channel could not show it as one."""
    if not parts or parts[0].kind == "audio" or len(text) > _LONGEST_CAPTION:
        return text, parts
    return "", [replace(parts[0], caption=text), *parts[1:]]


def _describe(file: StoredFile, conversation: Conversation) -> dict[str, str]:
    reference = _signer(conversation).sign(str(file.uid))
    preview = f"{page_url(conversation, 'preview')}?{urlencode({'ref': reference})}"
    return {
        "uid": str(file.uid),
        "ref": reference,
        "name": file.name,
        "size": filesizeformat(file.size),
        "preview": preview if file.media_type in COMMON_IMAGES else "",
    }


def _find_file(reference: str, conversation: Conversation) -> StoredFile | None:
    try:
        return StoredFile.objects.filter(uid=_signer(conversation).unsign(reference)).first()
    except BadSignature:
        return None


def _signer(conversation: Conversation) -> Signer:
    return Signer(salt=f"roteiro.desk.attached.{conversation.pk}")


def _too_many() -> str:
    return _("A reply can have up to %(limit)d files. Send these first.") % {"limit": MAX_FILES}
