import re
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.models import Contact, ContactDetail, Conversation
from plumbing.admin.display import badge, link, page_url
from plumbing.admin.search import KeySearchAdmin
from plumbing.search.keys import keys_of_search
from plumbing.search.queries import MOST_MATCHES, newest_matches
from plumbing.text import fold
from workbench.privacy.admin import ContactErasureAdmin


def nameless_contacts(search: str) -> QuerySet[Contact]:
    """The contact shown as, say, "Customer 21". That name is not stored, so no search key has it."""
    words = fold(search).split()
    if (
        words
        and re.fullmatch(r"[0-9]{1,15}", words[-1])
        and words == fold(Contact(pk=int(words[-1])).numbered_name).split()
    ):
        return Contact.objects.filter(pk=words[-1], name="")
    return Contact.objects.none()


@admin.register(Contact)
class ContactAdmin(ContactErasureAdmin, KeySearchAdmin):
    introduction = _("Everyone who has written. Open a contact to stop the bot from answering them.")
    when_empty = _("Each person appears here the first time that they write to an inbox.")
    change_form_outer_before_template = "admin/desk/contact_details/contact_page.html"
    inbox_paths = ("inbox",)
    list_display = ["who", "number", "inbox", "answered_by"]
    list_select_related = ["inbox"]
    list_filter = ["no_bot", "opted_out", "inbox"]
    # The channel supplies these, and would overwrite an edit.
    readonly_fields = ["who", "numbers", "inbox_name", "created_at", "conversation_links"]
    fields = ["who", "numbers", "conversation_links", "no_bot", "opted_out", "inbox_name", "created_at"]

    def find(self, rows: QuerySet[Any], search: str) -> tuple[QuerySet[Any], bool]:
        nameless = rows.filter(pk__in=nameless_contacts(search))
        if nameless.exists():
            return nameless, False
        named, was_cut = super().find(rows, search)
        detailed = newest_matches(ContactDetail, keys_of_search(search), among=rows, column="contact_id")
        return named | rows.filter(pk__in=detailed), was_cut or len(detailed) == MOST_MATCHES

    @admin.display(description=_("name"))
    def who(self, contact: Contact) -> str:
        return str(contact)

    @admin.display(description=_("number or id"), ordering="external_id")
    def number(self, contact: Contact) -> str:
        return contact.shown_id

    @admin.display(description=_("number or id"))
    def numbers(self, contact: Contact) -> str:
        return ", ".join(contact.aliases.values_list("external_id", flat=True)) or contact.external_id

    @admin.display(description=_("inbox"))
    def inbox_name(self, contact: Contact) -> str:
        """Not a link, since attendants may not open it."""
        return contact.inbox.name

    @admin.display(description=_("answered by"))
    def answered_by(self, contact: Contact) -> str:
        who = badge(_("People only"), "warning") if contact.no_bot else badge(_("The bot"))
        return format_html("{} {}", who, badge(_("No reminders"), "warning")) if contact.opted_out else who

    @admin.display(description=_("conversations"))
    def conversation_links(self, contact: Contact) -> str:
        groups = contact.speakers.values_list("conversation", flat=True)
        ids = {*contact.conversations.values_list("pk", flat=True), *groups}
        latest = Conversation.objects.filter(pk__in=ids).select_related("contact").order_by("-pk")[:20]
        titles = ((one, gettext("Open the conversation") if one.contact_id == contact.pk else one) for one in latest)
        return format_html_join("", "<p>{}</p>", ([link(page_url(one), title)] for one, title in titles)) or "-"
