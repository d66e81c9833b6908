"""The list of conversations as a spreadsheet."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from plumbing.access import display_name
from plumbing.admin.display import page_url
from plumbing.spreadsheets.writing import Value, download

MOST_ROWS = 10_000
_LONGEST_TEXT = 500


def export_queue(request: HttpRequest, conversations: QuerySet[Any]) -> HttpResponse:
    return download(f"{_('Conversations')} {timezone.localdate()}", _rows(request, conversations), format="csv")


def _rows(request: HttpRequest, conversations: QuerySet[Any]) -> Iterator[list[Value]]:
    headings = [_("customer"), _("number or id"), _("inbox"), _("state"), _("reason"), _("labels"), _("who has it")]
    headings += [_("waiting for a person since"), _("started"), _("last message"), _("what the customer wrote")]
    yield [capfirst(heading) for heading in (*headings, _("link"))]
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
        ]
    if getattr(request, "search_was_cut", False):
        yield [_("These are the most recent matches. To find older ones, add a word or a filter.")]


def _id_of(conversation: Any) -> str:
    if conversation.is_group:
        return conversation.external_id
    return conversation.contact.shown_id if conversation.contact else ""


def _local(time: datetime | None) -> datetime | None:
    return time and timezone.localtime(time)
