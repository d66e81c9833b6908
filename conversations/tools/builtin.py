"""The tools that every installation has."""

from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from conversations import labels
from conversations.agents.base import Reply, ReplyType
from conversations.engine.replies import Outcome, submit_reply
from conversations.models import ConversationLabel, Inbox
from conversations.tools.gateway import ToolContext
from scenarios.knowledge import search_articles
from scenarios.tools import Tool, ToolError, ToolOutput, register_tool


def faq_lookup(context: ToolContext, *, query: str) -> ToolOutput:
    return look_up(context.conversation.inbox, query)


def look_up(inbox: Inbox, query: str) -> ToolOutput:
    found = search_articles(query, bases=inbox.knowledge.all(), language=inbox.language)
    return ToolOutput(
        [{"question": article.question, "answer": article.answer} for article in found],
        article_ids=tuple(article.id for article in found),
    )


def handoff(context: ToolContext, *, reason: str = "", text: str = "") -> ToolOutput:
    if submit_reply(context.attempt, Reply(ReplyType.HANDOFF, text, reason), now=context.now) != Outcome.ESCALATED:
        raise ToolError("This attempt is over.")
    return ToolOutput({"handed_off": True, "next": "The customer has been told. Send no reply."})


def add_label(context: ToolContext, *, label: str) -> ToolOutput:
    try:
        added = labels.add_label(context.conversation, label, source=ConversationLabel.Source.AGENT)
    except ValidationError as error:
        raise ToolError(" ".join(error.messages)) from None
    return ToolOutput({"label": added.name})


def register_builtin_tools() -> None:
    register_tool(
        Tool(
            name="faq_lookup",
            title=_("Search the knowledge base"),
            summary=_("Looks up prices, hours and rules in this inbox's articles."),
            description=(
                "Search the business's knowledge base. Use it before stating any price, time, password or rule. "
                "An empty list means that the answer is not there."
            ),
            parameters=_object(
                required=["query"],
                query=_text("One question, in the customer's language.", settings.MAX_MESSAGE_CHARACTERS),
            ),
            run=faq_lookup,
            changes_something=False,
        )
    )
    register_tool(
        Tool(
            name="handoff",
            title=_("Call a person"),
            summary=_("Sends the conversation to the triage queue and tells the customer."),
            description="Pass the conversation to a member of staff when you cannot help. This ends your turn.",
            parameters=_object(
                required=[],
                reason=_text("For staff: what the customer needs.", 2000),
                text=_text("Your last words to the customer. Leave it out for the standard notice.", 4000),
            ),
            run=handoff,
            changes_something=True,
            echoes_input=True,
        )
    )
    register_tool(
        Tool(
            name="add_label",
            title=_("Add a label"),
            summary=_("Marks the conversation so that you can find it later."),
            description="Put a short label on this conversation, for staff. The customer does not see it.",
            parameters=_object(required=["label"], label=_text("The label.", labels.LONGEST_LABEL)),
            run=add_label,
            changes_something=True,
            echoes_input=True,
        )
    )


def _object(*, required: list[str], **properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _text(description: str, longest: int) -> dict[str, Any]:
    return {"type": "string", "description": description, "maxLength": longest}
