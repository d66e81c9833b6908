"""A contact's details, for programs."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.api.auth import find_inbox
from conversations.contact_details.kinds import KINDS
from conversations.contact_details.storage import edit_details, list_details
from conversations.contact_ids import find_alias_owner_id
from conversations.models import Contact, ContactDetail
from plumbing.scopes import Scope

_TAGS = ["contacts"]


class ContactDetailSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField()
    kind = serializers.CharField(help_text=f"One of: {', '.join(KINDS)}.")
    value = serializers.CharField(allow_null=True, help_text="A phone is in E.164 form, and a date is YYYY-MM-DD.")
    source: Any = serializers.CharField(allow_null=True, help_text=f"One of: {', '.join(ContactDetail.Source.values)}.")
    saved_at = serializers.DateTimeField(allow_null=True)

    def to_representation(self, instance: ContactDetail) -> Any:
        missing = {} if instance.value else dict.fromkeys(["value", "source", "saved_at"])
        return super().to_representation(instance) | missing


class ContactDetailsSerializer(serializers.Serializer):
    details = ContactDetailSerializer(many=True, help_text="The inbox's fields, then the values of removed ones.")


class DetailChangesSerializer(serializers.Serializer):
    details = serializers.DictField(
        child=serializers.CharField(allow_blank=True, allow_null=True), help_text="Values by key. Null clears one."
    )


def find_contact(inbox: str, external_id: str) -> Contact:
    found = find_inbox(inbox)
    stored_id = find_alias_owner_id(found, external_id) or external_id
    if contact := found.contacts.filter(external_id=stored_id).first():
        return contact
    raise Http404(f"The inbox {inbox!r} has no contact {external_id!r}.")


class DetailsView(APIView):
    scope = Scope.CONVERSATIONS_WRITE
    scope_to_read = Scope.CONVERSATIONS_READ

    @extend_schema(
        operation_id="get_contact_details",
        summary="Read a contact's details",
        tags=_TAGS,
        responses=ContactDetailsSerializer,
    )
    def get(self, request: Request, inbox: str, id: str) -> Response:
        """`id` is the `sender.id` of their messages."""
        return _respond(find_contact(inbox, id))

    @extend_schema(
        operation_id="set_contact_details",
        summary="Set some of a contact's details",
        tags=_TAGS,
        request=DetailChangesSerializer,
        responses=ContactDetailsSerializer,
    )
    def post(self, request: Request, inbox: str, id: str) -> Response:
        """Keys that are left out stay as they are, and one bad value saves none. The bot never overwrites these."""
        contact, changes = find_contact(inbox, id), DetailChangesSerializer(data=request.data)
        changes.is_valid(raise_exception=True)
        typed = {key: text or "" for key, text in changes.validated_data["details"].items()}
        try:
            edit_details(contact, typed, ContactDetail.Source.API, now=timezone.now())
        except ValidationError as error:
            raise serializers.ValidationError({"details": error.message_dict}) from None
        except Contact.DoesNotExist:
            raise Http404("The contact has just been erased.") from None
        return _respond(contact)


def _respond(contact: Contact) -> Response:
    body = ContactDetailsSerializer({"details": list_details(contact)}).data
    return Response(body, headers={"Cache-Control": "no-store"})
