"""Tool calls in plain words, and the articles and tables that a turn drew on."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from conversations.models import Attempt, ToolCall
from conversations.tools.gateway import NOT_ALLOWED, NOT_ASKED, OVER_LIMIT
from scenarios.models import Article, Table
from scenarios.tools.definitions import PART_TOOLS, SAVE_DETAILS, SEND_FILE, SEND_LOCATION

_LONGEST_UNFOLDED = 700
_BUILT_IN = ("faq_lookup", "table_lookup", "handoff", "add_label", "web_search", *PART_TOOLS)
_FIELD_NAMES = {
    "answer": _("Answer"),
    "caption": _("Caption"),
    "date": _("Date"),
    "handed_off": _("Passed to a person"),
    "is_partial_match": _("Only part of the search matched"),
    "label": _("Label"),
    "left_out_count": _("Rows left out"),
    "name": _("Title"),
    "next": _("Told to the bot"),
    "note": _("Told to the bot"),
    "options": _("Choices offered to the customer"),
    "query": _("Searched for"),
    "question": _("Question"),
    "reason": _("Reason"),
    "rows": _("Rows found"),
    "snippet": _("Excerpt"),
    "table": _("Table"),
    "tables": _("Tables that exist"),
    "text": _("Text"),
    "title": _("Title"),
    "url": _("Link"),
    "valid_from": _("Valid from"),
    "valid_until": _("Valid until"),
}
_PROBLEMS = {
    NOT_ALLOWED: _("This scenario does not have this tool."),
    NOT_ASKED: _(
        "The customer did not seem to be asking for anything, and this scenario has “Only when the customer asks” "
        "ticked for this tool."
    ),
    OVER_LIMIT: _("The bot had used tools too many times for one reply."),
    "attempt_closed": _("It came too late: this try was already over."),
    "bad_arguments": _("The bot filled in the request wrongly."),
    "in_progress": _("The same request was still running."),
    "inbox_not_live": _("Only staff may do this until the inbox is live."),
    "interrupted": _("It was interrupted, and may or may not have been done."),
}
_ABOUT_THE_WEB = _(
    "These pages are not the business's. The checks accept no price or phone number from them, and a date or time only "
    "beside the page's link."
)
_ATTACHED = _("It was added to the reply, to leave only if the reply does.")
_NOT_FOUND = _("This inbox's knowledge has nothing with that title, or the reply had too many already.")
_DETAIL_REFUSED = _("A detail was not saved: it was not valid, the customer had not written it, or staff had set it.")
_OTHER_PROBLEM = _("The tool did not work.")


@dataclass(frozen=True)
class KnowledgeLink:
    row: Any  # An article or a table.
    is_edited_since: bool


@dataclass(frozen=True)
class CitedKnowledge:
    anchor: str
    excerpts: list[str]
    quoted: KnowledgeLink | None  # None if it is gone, or not theirs to open.


@dataclass(frozen=True)
class ShownCall:
    row: ToolCall
    quoted: list[KnowledgeLink]

    @property
    def arguments(self) -> Any:
        return self._in_words(self.row.arguments)

    @property
    def result(self) -> Any:
        if self.row.tool in PART_TOOLS and self.row.result:
            return str(_ATTACHED)
        result = self._in_words(self.row.result)
        return [str(_ABOUT_THE_WEB), *result] if self.row.tool == "web_search" and result else result

    @property
    def is_short(self) -> bool:
        return len(str(self.row.result)) <= _LONGEST_UNFOLDED

    @property
    def problem(self) -> str:
        if self.row.tool in (SEND_FILE, SEND_LOCATION) and self.row.status == ToolCall.Status.FAILED:
            return str(_NOT_FOUND)
        if self.row.tool == SAVE_DETAILS and self.row.status == ToolCall.Status.FAILED:
            return str(_DETAIL_REFUSED)
        return str(_PROBLEMS.get(self.row.error_code, _OTHER_PROBLEM)) if self.row.error_code else ""

    def _in_words(self, value: Any) -> Any:
        """Only our own tools' outer fields: the names further in are staff's."""
        if self.row.tool == SAVE_DETAILS and isinstance(value, dict):
            titles = {field["key"]: field["title"] for field in self.row.conversation.inbox.contact_fields}
            given = value["saved"] if isinstance(value.get("saved"), dict) else value
            return {titles.get(key, key): item for key, item in given.items()}
        if self.row.tool not in _BUILT_IN:
            return value
        if isinstance(value, list):
            return [self._in_words(item) for item in value]
        if isinstance(value, dict):
            return {str(_FIELD_NAMES.get(name, name)): item for name, item in value.items()}
        return value


def describe_calls(calls: list[ToolCall], request: HttpRequest) -> list[ShownCall]:
    articles = _openable(request, Article, (pk for call in calls for pk in call.article_ids))
    tables = _openable(request, Table, (pk for call in calls for pk in call.table_ids))
    described = []
    for call in calls:
        rows = [*map(articles.get, call.article_ids), *map(tables.get, call.table_ids)]
        described.append(ShownCall(call, [KnowledgeLink(row, row.updated_at > call.started_at) for row in rows if row]))
    return described


def cited_knowledge(attempts: list[Attempt], request: HttpRequest) -> list[CitedKnowledge]:
    """The articles and tables that were in view and that a reply drew on, with their words as they were then."""
    excerpts: dict[str, list[str]] = defaultdict(list)
    for source in (source for attempt in attempts for source in attempt.sources if source["origin"] == "knowledge"):
        excerpts[source["origin_id"]].append(source["excerpt"])
    rows = {
        f"{kind}-{pk}": row
        for kind, model in (("article", Article), ("table", Table))
        if (ids := [int(anchor.rpartition("-")[2]) for anchor in excerpts if anchor.startswith(kind)])
        for pk, row in _openable(request, model, ids).items()
    }
    quoted = {anchor: KnowledgeLink(row, row.updated_at > attempts[0].created_at) for anchor, row in rows.items()}
    return [CitedKnowledge(anchor, _longest(texts), quoted.get(anchor)) for anchor, texts in excerpts.items()]


def _longest(texts: list[str]) -> list[str]:
    """The texts that no other contains: several guards quote the same sentence, each at its own length."""
    return [text for text in dict.fromkeys(texts) if not any(text != other and text in other for other in texts)]


def _openable(request: HttpRequest, model: type[Model], ids: Iterable[int]) -> dict[int, Any]:
    model_admin = admin.site.get_model_admin(model)
    if not model_admin.has_view_permission(request):
        return {}
    return {row.pk: row for row in model_admin.get_queryset(request).filter(pk__in=set(ids)).select_related("source")}
