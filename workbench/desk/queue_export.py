"""The list of conversations as a spreadsheet."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from conversations.models import Inbox
from plumbing.access import display_name, filter_accessible
from plumbing.admin.display import page_url
from plumbing.spreadsheets.writing import Value, download

MOST_ROWS = 10_000
_LONGEST_TEXT = 500


def export_queue(request: HttpRequest, conversations: QuerySet[Any]) -> HttpResponse:
    return download(f"{_('Conversations')} {timezone.localdate()}", _rows(request, conversations), format="csv")


def _rows(request: HttpRequest, conversations: QuerySet[Any]) -> Iterator[list[Value]]:
    headings = [_("customer"), _("number or id"), _("inbox"), _("state"), _("reason"), _("labels"), _("who has it")]
    headings += [_("waiting for a person since"), _("started"), _("last message"), _("what the customer wrote")]
    inboxes = filter_accessible(Inbox.objects.order_by("pk"), request.user, ["pk"])
    titles = list({one["title"]: 0 for fields in inboxes.values_list("contact_fields", flat=True) for one in fields})
    if titles:
        conversations = conversations.prefetch_related("contact__details")
    yield [capfirst(heading) for heading in (*headings, _("link"), *titles)]
    for count, conversation in enumerate(conversations[: MOST_ROWS + 1].iterator(chunk_size=2000)):
        if count == MOST_ROWS:
            yield [_("Only the first %(limit)d are here. Filter the list to get the rest.") % {"limit": MOST_ROWS}]
            return
        yield [
            str(conversation),
            _id_of(conversation),
            str(conversation.inbox),
            conversation.get_state_display(),
            conversation.get_triage_reason_display(),
            ", ".join(str(labelling.tag) for labelling in conversation.labellings.all()),
            display_name(conversation.assignee) if conversation.assignee else "",
            *map(_local, (conversation.waiting_since, conversation.created_at, conversation.last_message_at)),
            (conversation.last_words or "")[:_LONGEST_TEXT],
            request.build_absolute_uri(page_url(conversation)),
            *_details_of(conversation, titles),
        ]
    if getattr(request, "search_was_cut", False):
        yield [_("These are the most recent matches. To find older ones, add a word or a filter.")]


def _details_of(conversation: Any, titles: list[str]) -> list[str]:
    """A group's row has none, since they would be those of whoever wrote first."""
    keys = {field["title"]: field["key"] for field in conversation.inbox.contact_fields}
    has_details = titles and conversation.contact and not conversation.is_group
    values = {one.key: one.shown_value for one in conversation.contact.details.all()} if has_details else {}
    return [values.get(keys.get(title), "") for title in titles]


def _id_of(conversation: Any) -> str:
    if conversation.is_group:
        return conversation.external_id
    return conversation.contact.shown_id if conversation.contact else ""


def _local(time: datetime | None) -> datetime | None:
    return time and timezone.localtime(time)
