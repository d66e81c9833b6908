"""The REST API for importing knowledge."""

from typing import Any, cast
from uuid import UUID

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.api.schema import ErrorDetailSerializer
from conversations.api_keys import inboxes_of_key
from conversations.models import Inbox
from plumbing.api.errors import TooLarge, error_body
from plumbing.api.parser import BoundedJSONParser
from plumbing.documents.blocks import DocumentError
from plumbing.documents.reader import LARGEST_DOCUMENT
from plumbing.models import ApiKey
from plumbing.request_limits import limit_request_size
from plumbing.scopes import Scope
from plumbing.sites.addresses import normalize_address
from scenarios.knowledge.importing.pending import start_import
from scenarios.knowledge.importing.unattended import DATE_ORDERS, ImportOptions, base_with_slug
from scenarios.models import KnowledgeBase, KnowledgeImport


class ImportRequestSerializer(serializers.Serializer):
    url = serializers.CharField(required=False, help_text="A public page, site, file or shared Google file.")
    text = serializers.CharField(required=False, help_text="Plain text, Markdown, HTML or CSV. It needs a `name`.")
    name = serializers.CharField(
        required=False, max_length=240, help_text="A later file or text of this name replaces this one."
    )
    dry_run = serializers.BooleanField(default=False)
    overwrite_edits = serializers.BooleanField(default=False, help_text="Replaces what staff have edited.")
    keep_in_step = serializers.BooleanField(default=None, allow_null=True, help_text="Reads the `url` again daily.")
    date_order = serializers.ChoiceField(DATE_ORDERS, required=False, help_text="For 01/02/2030 in a spreadsheet.")

    def validate_url(self, url: str) -> str:
        try:
            return normalize_address(url)
        except DocumentError as error:
            raise serializers.ValidationError(str(error)) from None

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.keys() & {"url", "text", "file"}) != 1:
            raise serializers.ValidationError("Give one of `url`, `text` and, in a multipart form, `file`.")
        if "text" in attrs and "name" not in attrs:
            raise serializers.ValidationError({"name": "A text needs a name."}, "required")
        if attrs["keep_in_step"] and "url" not in attrs:
            raise serializers.ValidationError({"keep_in_step": "Only an address can be kept in step."})
        return attrs


class ImportFormSerializer(ImportRequestSerializer):
    file = serializers.FileField(required=False)
    encoding = serializers.CharField(
        required=False, max_length=40, help_text="Of a text file whose accents cannot be worked out."
    )

    def validate_file(self, file: Any) -> Any:
        if file.size > LARGEST_DOCUMENT:
            raise TooLarge(f"The file is over the limit of {LARGEST_DOCUMENT} bytes.")
        return file


class ImportResultSerializer(serializers.Serializer):
    added = serializers.ListField(child=serializers.CharField(), help_text="The names of articles and rows.")
    changed = serializers.ListField(child=serializers.CharField())
    removed = serializers.ListField(child=serializers.CharField())
    unchanged = serializers.IntegerField()
    kept_edits = serializers.ListField(child=serializers.CharField(), help_text="Left as staff edited them.")
    notices = serializers.ListField(child=serializers.CharField())
    contradictions = serializers.ListField(child=serializers.CharField())


class ImportStatusSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    status_url = serializers.CharField(help_text="Ask here until the status changes. It works for a day.")
    status = serializers.ChoiceField(["running", "done", "failed"])
    dry_run = serializers.BooleanField()
    pages_read = serializers.IntegerField(help_text="So far, while it is running.")
    result = ImportResultSerializer(allow_null=True)
    error = ErrorDetailSerializer(allow_null=True, help_text="Why it failed, and so changed nothing.")


class StartImportView(APIView):
    scope = Scope.KNOWLEDGE_WRITE
    filters_by_inbox = True
    parser_classes = [BoundedJSONParser, MultiPartParser]

    @extend_schema(
        operation_id="knowledge_import",
        summary="Import a file, a text or an address",
        tags=["knowledge"],
        request={"application/json": ImportRequestSerializer, "multipart/form-data": ImportFormSerializer},
        responses={202: ImportStatusSerializer},
    )
    def post(self, request: Request, base: str) -> Response:
        """The base is created if need be, except on a dry run. Staff can undo the import."""
        _check_base(request, base)
        try:
            query = ImportFormSerializer(data=request.data)
        except RequestDataTooBig:
            limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            raise TooLarge(f"A text may have up to {limit} bytes. Send it as a file.") from None
        query.is_valid(raise_exception=True)
        given, file = query.validated_data, query.validated_data.get("file")
        options = ImportOptions(
            given["dry_run"], given["overwrite_edits"], given["keep_in_step"], given.get("date_order", "")
        )
        if (row := base_with_slug(base)).pk is None:
            if options.dry_run:
                raise Http404(f"There is no knowledge base called {base!r}, and a dry run creates none.")
            row = KnowledgeBase.objects.get_or_create(slug=base, defaults={"name": row.name})[0]
        pending = start_import(
            row,
            content=file.read() if file else given["text"].encode() if "text" in given else None,
            name=given.get("name") or (file.name if file else ""),
            url=given.get("url", ""),
            choices={"encoding": given.get("encoding", "")},
            options=options,
            author=None,
            now=timezone.now(),
        )
        body = _describe(pending)
        return Response(body, status.HTTP_202_ACCEPTED, headers={"Location": body["status_url"]})


class ImportStatusView(APIView):
    scope = Scope.KNOWLEDGE_WRITE
    filters_by_inbox = True

    @extend_schema(
        operation_id="knowledge_import_status",
        summary="Follow an import",
        tags=["knowledge"],
        responses=ImportStatusSerializer,
    )
    def get(self, request: Request, base: str, batch: UUID) -> Response:
        _check_base(request, base)
        imports = KnowledgeImport.objects.filter(knowledge_base__slug=base, options__isnull=False)
        return Response(_describe(get_object_or_404(imports, batch=batch)))


start_import_view = limit_request_size(settings.MAX_UPLOAD_REQUEST_BYTES)(StartImportView.as_view())


def _check_base(request: Request, slug: str) -> None:
    """A limited key reaches a base that its inboxes use and no other does. One that is missing is refused alike."""
    if (allowed := inboxes_of_key(cast(ApiKey, request.auth))) is None:
        return
    using = Inbox.objects.filter(knowledge__slug=slug)
    if not using.exists() or using.exclude(pk__in=allowed).exists():
        message = f"This API key reaches only the knowledge bases of its inboxes alone, and {slug!r} is not one."
        raise PermissionDenied(message, "inbox_not_allowed")


def _describe(pending: KnowledgeImport) -> dict[str, Any]:
    has_failed = pending.status == KnowledgeImport.Status.FAILED
    path = reverse("api:knowledge-import-status", args=[pending.knowledge_base.slug, pending.batch])
    shown = {
        "id": pending.batch,
        "status_url": settings.PUBLIC_URL + path,
        "status": "failed" if has_failed else "done" if pending.result else "running",
        "dry_run": ImportOptions(**pending.options or {}).dry_run,
        "pages_read": pending.done,
        "result": pending.result,
        "error": error_body("not_imported", pending.error)["error"] if has_failed else None,
    }
    return ImportStatusSerializer(shown).data
