"""Read-only lists of what happened in conversations: messages, deliveries, turns, attempts and tool calls."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from conversations.models import Attempt, Delivery, Message, ToolCall, Turn
from guardrails.verdict_html import source_list
from plumbing.access import allowed_inbox_ids
from plumbing.admin.base import RecordAdmin, folded
from plumbing.admin.display import Tone, badge, link, links, page_url, readable, readable_field
from plumbing.admin.filters import StartedFilter
from plumbing.admin.search import KeySearchAdmin
from scenarios.tools.catalogue import all_tools, tool_title

_STATUSES: dict[Tone, tuple[str, ...]] = {
    "good": ("bot", "sent", "answered", "accepted", "ok"),
    "warning": ("triage", "escalated", "held", "flagged", "handed_off", "refused"),
    "bad": ("failed",),
    "info": ("human", "waiting", "queued", "open", "running", "dispatched", "started"),
}


def tone_of(status: str) -> Tone:
    return next((tone for tone, statuses in _STATUSES.items() if status in statuses), "plain")


@admin.display(description=_("status"))
def status_badge(row: Any) -> str:
    return badge(row.get_status_display(), tone_of(row.status))


class ConversationRecordAdmin(RecordAdmin):
    """What happened in customers' conversations. What staff only tried out is left out."""

    when_empty = _("This list fills up by itself as the bot answers customers.")
    inbox_paths = ("conversation__inbox",)
    trial_flag = "conversation__is_trial"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(**{self.trial_flag: False})


@admin.register(Message)
class MessageAdmin(ConversationRecordAdmin, KeySearchAdmin):
    introduction = _("Every message of every conversation, newest first.")
    administrator_fields = ("delivery_links",)
    list_display = ["__str__", "role", status_badge, "conversation", "created_at"]
    list_select_related = ["conversation__contact"]
    list_filter = ["role", "status"]
    fields = [
        "conversation",
        "role",
        "sender",
        "user",
        "created_at",
        "status",
        "text",
        "attachment_list",
        "event_data",
        "reply_to",
        "quoted_text",
        "turn",
        "delivery_links",
        "external_id",
    ]

    attachment_list = readable_field(Message, "attachments")
    event_data = readable_field(Message, "data")

    @admin.display(description=_("deliveries"))
    def delivery_links(self, message: Message) -> str:
        return links(message.deliveries.all())


@admin.register(Delivery)
class DeliveryAdmin(ConversationRecordAdmin):
    introduction = _("What Roteiro sent to each channel. To send a failed message again, open its conversation.")
    administrator_fields = ("error",)
    list_display = ["__str__", status_badge, "tries", "conversation", "queued_at"]
    list_select_related = ["conversation__contact"]
    list_filter = ["status", "kind"]
    fields = [
        "conversation",
        "kind",
        "message",
        "text",
        "reason",
        "status",
        "error",
        "tries",
        "queued_at",
        "tried_at",
        "external_id",
    ]


@admin.register(Turn)
class TurnAdmin(ConversationRecordAdmin):
    introduction = _("A turn is one batch of a customer's messages and the bot's work of answering it.")
    administrator_fields = ("agent",)
    list_display = ["short_text", status_badge, "version", "conversation", "started_at"]
    list_select_related = ["conversation__contact", "version"]
    list_filter = ["status", "triage_reason", "route_reason"]
    search_fields = ["text"]
    fields = [
        "conversation",
        "text",
        "status",
        "triage_reason",
        "version",
        "route_reason",
        "keywords_found",
        "agent",
        "attempt_links",
        "started_at",
        "finished_at",
    ]

    keywords_found = readable_field(Turn, "matched")

    @admin.display(description=_("what the customer wrote"))
    def short_text(self, turn: Turn) -> str:
        return Truncator(turn.text).chars(60) or str(turn)

    @admin.display(description=_("attempts"))
    def attempt_links(self, turn: Turn) -> str:
        return links(turn.attempts.defer("prompt"))


@admin.register(Attempt)
class AttemptAdmin(ConversationRecordAdmin):
    introduction = _("An attempt is one run of the agent. When its reply is held, it may get another.")
    inbox_paths = ("turn__conversation__inbox",)
    trial_flag = "turn__conversation__is_trial"
    administrator_fields = ("error", "prompt", "prompt_as_sent", "provider")
    list_display = ["short_reply", status_badge, "number", "turn", "model", "created_at"]
    list_select_related = ["turn"]
    list_filter = ["status"]
    fieldsets = [
        (None, {"fields": ["turn", "status", "reply_text", "finding_list", "source_list", "call_links", "error"]}),
        folded(_("What the agent was told"), ["correction", "prompt_as_sent"]),
        folded(_("Timing"), ["started_at", "finished_at", "deadline", "resumes"]),
        folded(
            _("Language model"),
            ["provider", "model", "input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens"],
        ),
    ]

    prompt_as_sent = readable_field(Attempt, "prompt")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Attempt]:
        return super().get_queryset(request).defer("prompt")

    @admin.display(description=_("reply"))
    def short_reply(self, attempt: Attempt) -> str:
        return Truncator(attempt.reply_text).chars(60) or str(attempt)

    @admin.display(description=_("findings"))
    def finding_list(self, attempt: Attempt) -> str:
        return readable([str(finding) for finding in attempt.findings.all()])

    @admin.display(description=_("sources"))
    def source_list(self, attempt: Attempt) -> str:
        return source_list(attempt.sources, attempt.reply_text) if attempt.sources else readable(None)

    @admin.display(description=_("tool calls"))
    def call_links(self, attempt: Attempt) -> str:
        return links(attempt.tool_calls.all())


class ToolFilter(admin.SimpleListFilter):
    """Lists the registered tools: Django's own filter would read the whole table for its distinct names."""

    title = _("tool")
    parameter_name = "tool"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(tool.name, str(tool.title)) for tool in all_tools(allowed_inbox_ids(request.user))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[ToolCall]) -> QuerySet[ToolCall]:
        return queryset.filter(tool=self.value()) if self.value() in dict(self.lookup_choices) else queryset


@admin.register(ToolCall)
class ToolCallAdmin(ConversationRecordAdmin):
    introduction = _("Everything that the bot looked up or did, with what it asked and what came back.")
    administrator_fields = ("error",)
    list_display = ["title", status_badge, "effect", "conversation_link", "inbox_name", "started_at", "duration_ms"]
    list_select_related = ["conversation__contact", "conversation__inbox"]
    list_filter = [StartedFilter, "status", "changes_something", ToolFilter, "conversation__inbox"]
    ordering = ["-started_at", "-pk"]  # One index then serves both the order and the period.
    fields = [
        "title",
        "status",
        "argument_list",
        "result_list",
        "error",
        "conversation",
        "attempt",
        "changes_something",
        "repeat_of",
        "started_at",
        "duration_ms",
    ]

    argument_list = readable_field(ToolCall, "arguments")
    result_list = readable_field(ToolCall, "result")

    @admin.display(description=_("changes something"))
    def effect(self, call: ToolCall) -> str:
        return badge(_("Yes"), "info") if call.changes_something else badge(_("No"))

    @admin.display(description=_("conversation"))
    def conversation_link(self, call: ToolCall) -> str:
        return link(page_url(call.conversation), call.conversation)

    @admin.display(description=_("inbox"))
    def inbox_name(self, call: ToolCall) -> str:
        return call.conversation.inbox.name

    @admin.display(description=_("tool"))
    def title(self, call: ToolCall) -> str:
        return tool_title(call.tool) or "-"
