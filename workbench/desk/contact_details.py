"""The panel of a contact's details, beside the chat and on the contact's page. It reads and saves itself by htmx."""

import hashlib
from collections.abc import Mapping
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from conversations.contact_details.kinds import KINDS, LONGEST_VALUE
from conversations.contact_details.storage import edit_details, list_details
from conversations.models import Contact, ContactDetail
from plumbing.text import storable

_VALUES, _FORM = "admin/desk/contact_details/values.html", "admin/desk/contact_details/form.html"


@require_http_methods(["GET", "HEAD", "POST"])
def details_view(request: HttpRequest, pk: int) -> HttpResponse:
    contacts = admin.site.get_model_admin(Contact)
    is_editing = request.method == "POST" or "edit" in request.GET
    if not (contacts.has_change_permission if is_editing else contacts.has_view_permission)(request):
        raise PermissionDenied
    if (contact := contacts.get_object(request, str(pk))) is None:
        raise Http404
    if request.method == "POST":
        typed, seen = _posted(request, "value-"), _posted(request, "seen-")
        try:
            changed = edit_details(contact, typed, ContactDetail.Source.STAFF, now=timezone.now(), seen=seen)
        except ValidationError as error:
            return TemplateResponse(request, _FORM, _form_context(contact, typed, seen, error.error_dict))
        except Contact.DoesNotExist:
            raise Http404 from None
        if changed:
            contacts.log_change(request, contact, [{"changed": {"fields": changed}}])
    elif is_editing:
        return TemplateResponse(request, _FORM, _form_context(contact, {}, {}, {}))
    context = details_context(contact)
    if request.GET.get("seen") == context["digest"]:  # Redrawing would undo a selection that is being copied.
        return HttpResponse(status=204)
    return TemplateResponse(request, _VALUES, context)


def details_context(contact: Contact) -> dict[str, Any]:
    details = list_details(contact)
    digest = hashlib.sha256(repr([(one.title, one.value, one.source) for one in details]).encode()).hexdigest()[:16]
    asked = [field["key"] for field in contact.inbox.contact_fields]
    return {"contact": contact, "details": details, "asked_keys": asked, "digest": digest}


def _posted(request: HttpRequest, prefix: str) -> dict[str, str]:
    names = (name for name in request.POST if name.startswith(prefix))
    return {name.removeprefix(prefix): storable(request.POST.get(name, "")) for name in names}


def _form_context(
    contact: Contact, typed: Mapping[str, str], seen: Mapping[str, str], errors: Mapping[str, list[ValidationError]]
) -> dict[str, Any]:
    rows = []
    for detail in list_details(contact):
        key, problems = detail.key, errors.get(detail.key, [])
        is_edited = typed.get(key) != seen.get(key)
        # Someone who has been shown the other change may now replace it.
        is_up_to_date = not is_edited or any(problem.code == "changed" for problem in problems)
        rows.append(
            {
                "detail": detail,
                "type": KINDS[detail.kind].input_type,
                "value": typed.get(key, "") if is_edited else detail.value,
                "seen": detail.value if is_up_to_date else seen.get(key, ""),
                "errors": [message for problem in problems for message in problem.messages],
            }
        )
    return {"contact": contact, "rows": rows, "longest": LONGEST_VALUE}
