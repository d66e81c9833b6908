"""Bases for the admins of contacts and conversations, where deleting a row is an erasure."""

from typing import Any

from django.contrib import messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Contact, Conversation
from plumbing.access import is_administrator
from plumbing.admin.base import BaseAdmin
from plumbing.admin.display import list_url
from workbench.models.erasure import Erasure
from workbench.privacy.erasure import erase_contact, erase_conversation
from workbench.privacy.inventory import (
    count_contact_data,
    count_conversation_data,
    rehearsals_from,
    split_own_and_shared,
)


class ErasureAdmin(BaseAdmin):
    """Replaces Django's delete view, which would log the person's name and hold one long transaction."""

    erasure_template: str

    def erase(self, request: Any, row: Any) -> Erasure:
        raise NotImplementedError

    def confirmation_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        raise NotImplementedError

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        if not self.has_delete_permission(request):
            raise PermissionDenied
        if (row := self.get_object(request, unquote(object_id))) is None:
            return self._get_obj_does_not_exist_redirect(request, self.opts, object_id)
        if request.POST.get("post") == "yes":
            erasure = self.erase(request, row)
            messages.success(request, _("Erased for good. This is erasure number %(number)s.") % {"number": erasure.pk})
            return redirect(list_url(self.model))
        context = {**self.admin_site.each_context(request), "object": row, **self.confirmation_context(request, row)}
        return TemplateResponse(request, self.erasure_template, context)


class ContactErasureAdmin(ErasureAdmin):
    erasure_template = "admin/privacy/erase_contact.html"
    change_form_outer_after_template = "admin/privacy/contact_actions.html"

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_administrator(request.user) and super().has_delete_permission(request, obj)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        context |= {"show_delete": False, "may_erase": self.has_delete_permission(request)}
        return super().render_change_form(request, context, *args, **kwargs)

    def erase(self, request: Any, row: Contact) -> Erasure:
        return erase_contact(row, now=timezone.now(), by=request.user)

    def confirmation_context(self, request: HttpRequest, row: Contact) -> dict[str, Any]:
        own, _shared = split_own_and_shared(row)
        namesakes = self.get_queryset(request).filter(external_id=row.external_id).exclude(pk=row.pk)
        return {
            "title": _("Erase this person's data"),
            "counts": count_contact_data(row),
            "rehearsals": rehearsals_from(row, own),
            "is_waiting": any(conversation.waiting_since for conversation in own),
            "elsewhere": namesakes.select_related("inbox"),
        }


class ConversationErasureAdmin(ErasureAdmin):
    erasure_template = "admin/privacy/erase_conversation.html"

    def erase(self, request: Any, row: Conversation) -> Erasure:
        return erase_conversation(row, now=timezone.now(), by=request.user)

    def confirmation_context(self, request: HttpRequest, row: Conversation) -> dict[str, Any]:
        return {
            "title": _("Erase this conversation"),
            "counts": count_conversation_data(row),
            "rehearsals": row.rehearsals.all(),
            "is_waiting": bool(row.waiting_since),
        }
