"""Reads and writes a contact's details."""

from collections.abc import Mapping
from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from conversations.contact_details.fields import ContactField
from conversations.contact_details.kinds import normalize_value
from conversations.models import Contact, ContactDetail, Message
from plumbing.database import write_transaction


def list_details(contact: Contact) -> list[ContactDetail]:
    """One for each of the inbox's fields, unsaved if it has no value, and then the values of fields since removed."""
    stored = {detail.key: detail for detail in contact.details.all()}
    listed = []
    for field in contact.inbox.contact_fields:
        detail = stored.pop(field["key"], None) or ContactDetail(contact=contact, **field)
        detail.title = field["title"]
        listed.append(detail)
    return listed + [detail for detail in stored.values() if detail.value]


def lock_details(contact_id: int) -> dict[str, ContactDetail]:
    """Call in a transaction, after any conversation's lock. Raises `Contact.DoesNotExist`."""
    Contact.with_trials.select_for_update(no_key=True).only("pk").get(pk=contact_id)
    return {detail.key: detail for detail in ContactDetail.objects.filter(contact=contact_id)}


def store_detail(
    contact_id: int, field: ContactField, value: str, source: str, *, now: datetime, message: Message | None = None
) -> None:
    """Call after `lock_details`, with a normalised value."""
    described = {"title": field["title"], "kind": field["kind"]}
    saved = {"value": value, "source": source, "message": message, "saved_at": now}
    ContactDetail.objects.update_or_create(contact_id=contact_id, key=field["key"], defaults=described | saved)


def edit_details(
    contact: Contact, typed: Mapping[str, str], source: str, *, now: datetime, seen: Mapping[str, str] | None = None
) -> list[str]:
    """Staff's or a program's edit of some keys, where an empty text clears one. Returns the titles of those changed.

    `seen` has the values that the editor started from. One that they left alone is not written, and one that has
    changed since is refused. Raises `ValidationError`, by key, and then saves nothing.
    """
    with write_transaction():
        stored = lock_details(contact.pk)
        fields = {key: ContactField(key=key, title=one.title, kind=one.kind) for key, one in stored.items()}
        fields |= {field["key"]: field for field in contact.inbox.contact_fields}
        changes, errors = {}, {}
        for key, text in typed.items():
            current = stored[key].value if key in stored else ""
            if text == current or (seen is not None and text == seen.get(key)):
                continue
            try:
                if key not in fields:
                    raise ValidationError(_("This inbox does not ask for this detail."))
                value = normalize_value(fields[key]["kind"], text, contact.inbox)
            except ValidationError as error:
                errors[key] = error
                continue
            if value == current or (seen is not None and value == seen.get(key)):
                continue
            if seen is not None and seen.get(key) != current:
                message = _("While you were typing, this became “%(value)s”. Save again to replace it with yours.")
                shown = stored[key].shown_value if key in stored else ""
                errors[key] = ValidationError(message % {"value": shown}, code="changed")
            changes[key] = value
        if errors:
            raise ValidationError(errors)
        for key, value in changes.items():
            store_detail(contact.pk, fields[key], value, source, now=now)
    return [fields[key]["title"] for key in changes]
