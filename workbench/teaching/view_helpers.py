"""What the teaching pages share."""

from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from conversations.models import Conversation, Message
from plumbing.access import filter_accessible
from plumbing.admin.filters import as_id


def require_permissions(request: HttpRequest, *permissions: str) -> User:
    """The user, who needs these and to read conversations: every teaching page shows what customers wrote."""
    reads_conversations = admin.site.get_model_admin(Conversation).has_view_permission(request)
    if not (reads_conversations and request.user.has_perms(permissions)):
        raise PermissionDenied
    return cast(User, request.user)


def get_message_or_404(request: HttpRequest, conversation_id: int, *roles: str) -> Message:
    """The message in `?message=`, or the customer's last in `?turn=`, or else the last of all."""
    conversations = filter_accessible(Conversation.objects.select_related("inbox"), request.user, ["inbox"])
    said = get_object_or_404(conversations, pk=conversation_id).messages.filter(role__in=roles)
    if "message" in request.GET:
        said = said.filter(pk=int_parameter(request, "message"))
    elif "turn" in request.GET:
        said = said.filter(turn=int_parameter(request, "turn"), role=Message.Role.CUSTOMER)
    if (message := said.last()) is None:
        raise Http404
    return message


def int_parameter(request: HttpRequest, name: str) -> int:
    """A number from the query string, or zero."""
    return as_id(request.GET.get(name)) or 0


def posted_data(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


def render_page(request: HttpRequest, name: str, folder: str = "teaching", /, **context: Any) -> HttpResponse:
    return TemplateResponse(request, f"admin/{folder}/{name}.html", {**admin.site.each_context(request), **context})
