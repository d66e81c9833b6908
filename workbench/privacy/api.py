"""Export and erasure for programs. The admin's download has the same shape."""

from typing import Any, cast

from django.http import FileResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import APIException
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.api.contacts import find_contact
from conversations.models import Contact
from plumbing.file_storage import StorageError
from plumbing.models import ApiKey
from plumbing.scopes import Scope
from workbench.models.erasure import Erasure
from workbench.privacy.erasure import erase_contact
from workbench.privacy.export import export_contact
from workbench.privacy.export_archive import archive_response

_TAGS = ["contacts"]


def _objects(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField(), help_text=help_text)


class ContactExportSerializer(serializers.Serializer):
    exported_at = serializers.DateTimeField()
    inbox = serializers.DictField(help_text="`name` and `retention_days`.")
    contact = serializers.DictField(
        help_text="`id`, all their `ids`, `name`, `first_seen_at`, `no_bot`, `details` and staff's `changes`."
    )
    experiments = _objects("Those that they were in: `name`, `arm`, `assigned_at` and what came of it.")
    conversations = _objects("Theirs alone: `id`, `started_at`, `state`, `labels`, `messages` and `turns`.")
    shared_conversations = _objects("Groups: the `speaker` that the bot knew, and the `messages` that they wrote.")
    rehearsals = _objects("Made from their words: `name`, `messages` and `runs`.")


class ErasureSerializer(serializers.ModelSerializer):
    class Meta:
        model = Erasure
        fields = ["id", "at", "conversations", "messages", "rehearsals"]


def serialize_export(contact: Contact) -> Any:
    return ContactExportSerializer(export_contact(contact, now=timezone.now())).data


class ExportView(APIView):
    scope = Scope.PRIVACY

    @extend_schema(
        operation_id="export_contact", summary="Export a contact's data", tags=_TAGS, responses=ContactExportSerializer
    )
    def get(self, request: Request, inbox: str, id: str) -> Response:
        """`id` is the `sender.id` of their messages. It holds no instructions, internal address or token."""
        return Response(serialize_export(find_contact(inbox, id)), headers={"Cache-Control": "no-store"})


class ExportArchiveView(APIView):
    scope = Scope.PRIVACY

    @extend_schema(
        operation_id="export_contact_with_files",
        summary="Export a contact's data and files",
        tags=_TAGS,
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, inbox: str, id: str) -> FileResponse:
        """A ZIP file. It has the export as `contact.json`, and each attachment's file in `files/<its "file">/`."""
        export = serialize_export(contact := find_contact(inbox, id))
        try:
            return archive_response(contact, export, {"contact.json": JSONRenderer().render(export)})
        except StorageError:
            raise _StorageUnavailable from None


class _StorageUnavailable(APIException):
    status_code = 503
    default_code = "storage_unavailable"
    default_detail = "The file storage cannot be read just now. `roteiro doctor` says why."


class EraseView(APIView):
    scope = Scope.PRIVACY

    @extend_schema(
        operation_id="erase_contact", summary="Erase a contact", tags=_TAGS, request=None, responses=ErasureSerializer
    )
    def post(self, request: Request, inbox: str, id: str) -> Response:
        """Erases them and all that quotes them, for good. Asking again gives 404."""
        erasure = erase_contact(find_contact(inbox, id), now=timezone.now(), by=cast(ApiKey, request.auth))
        return Response(ErasureSerializer(erasure).data)
